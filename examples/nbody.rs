//! One step of an n-body simulation. The kernel uses Rust's structs and one of its constants, and a
//! `__constant__` table becomes a typed variable.

mod common;

use common::{Outcome, Stream, Tolerance, check, gpu, random, size};
use cuda_inline::{Grid, Result, cuda, float3, share};

#[share]
const KINDS: usize = 4;

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    position: float3,
    velocity: float3,
    /// An index into `masses`.
    kind: i32,
}

impl Body {
    fn coordinates(&self) -> [f32; 6] {
        let (p, v) = (self.position, self.velocity);
        [p.x, p.y, p.z, v.x, v.y, v.z]
    }
}

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
struct World {
    count: i32,
    gravity: f32,
    /// Added to each squared distance, so that a close pair feels a finite force.
    softening: f32,
    dt: f32,
}

cuda! {
    #![import(Body, World, KINDS)]

    __constant__ float masses[KINDS];

    __device__ float3 advanced(float3 from, float3 rate, float by) {
        return {from.x + rate.x * by, from.y + rate.y * by, from.z + rate.z * by};
    }

    /// Moves each body on by `world.dt`.
    __global__ void step(World world, const Body* before, Body* after) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= world.count) return;

        Body body = before[i];
        float3 pull = {};
        for (int j = 0; j < world.count; j++) {
            float3 d = advanced(before[j].position, body.position, -1.0f);
            float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + world.softening);
            pull = advanced(pull, d, masses[before[j].kind] * inverse * inverse * inverse);
        }
        body.velocity = advanced(body.velocity, pull, world.gravity * world.dt);
        body.position = advanced(body.position, body.velocity, world.dt);
        after[i] = body;
    }
}

const MASSES: [f32; KINDS] = [0.25, 0.5, 1.0, 2.0];

fn input(n: usize) -> (World, Vec<Body>) {
    let world = World {
        count: n as i32,
        gravity: 1.0 / n as f32,
        softening: 0.01,
        dt: 0.1,
    };
    let body = |r: &[f32]| Body {
        position: float3::new(r[0], r[1], r[2]),
        velocity: float3::new(0.5 - r[1], r[0] - 0.5, 0.0),
        kind: (r[3] * KINDS as f32) as i32,
    };
    (world, random(1, 4 * n).chunks(4).map(body).collect())
}

fn launch(stream: &Stream, n: usize) -> Result<Vec<f32>> {
    let (world, before) = input(n);
    let before = stream.clone_htod(&before)?;
    let mut after = stream.alloc_zeros::<Body>(n)?;
    masses().write(stream, &MASSES)?;
    // SAFETY: both buffers have `world.count` bodies, and each `kind` is below `KINDS`.
    unsafe { step().launch(Grid::covering(n), (world, &before, &mut after)) }?;
    let after = stream.clone_dtoh(&after)?;
    Ok(after.iter().flat_map(Body::coordinates).collect())
}

fn reference(n: usize) -> Vec<f64> {
    let (world, bodies) = input(n);
    let dt = f64::from(world.dt);
    let moved = |body: &Body| {
        let [x, y, z, mut u, mut v, mut w] = body.coordinates().map(f64::from);
        for other in &bodies {
            let p = other.position;
            let (dx, dy, dz) = (p.x as f64 - x, p.y as f64 - y, p.z as f64 - z);
            let squared = dx * dx + dy * dy + dz * dz + f64::from(world.softening);
            let strength = f64::from(world.gravity * MASSES[other.kind as usize]);
            let kick = strength * dt / squared.powf(1.5);
            (u, v, w) = (u + dx * kick, v + dy * kick, w + dz * kick);
        }
        [x + u * dt, y + v * dt, z + w * dt, u, v, w]
    };
    bodies.iter().flat_map(moved).collect()
}

fn main() -> Outcome {
    let n = size(100, 2000);
    let tolerance = Tolerance::Absolute(1e-5, "sums in single precision");
    check(&launch(&gpu()?, n)?, &reference(n), tolerance)
}
