//! `#![import]` of what another block generated.

use cuda_inline::{Result, cuda, kernel, share};
use cuda_inline_test_model as model;

use crate::one;

mod geometry {
    cuda_inline::cuda! {
        #![export(CORNERS)]
        #define WARP 32
        constexpr int CORNERS = 3;
        enum class Fill { None, Solid };
        namespace geo { struct Point { float x, y; }; }
        template <class T> struct Range { T low, high; };
        struct Triangle { geo::Point corners[CORNERS]; Fill fill; };
        __device__ geo::Point operator+(geo::Point a, geo::Point b) { return {a.x + b.x, a.y + b.y}; }
        __constant__ float unused_here;
        __global__ void shift(Triangle* triangle) { triangle->corners[0].x = unused_here; }
    }
}
use geometry::{Fill, Range, Triangle, geo::Point};

mod drawing {
    cuda_inline::cuda! {
        #![import(super::Triangle, super::Range, super::geometry::CORNERS)]
        #define WARP 32
        struct Scene { Triangle first; Range<int> depth; };
        __global__ void shift(Triangle* triangle) { triangle->fill = Fill::Solid; }
        __global__ void place(geo::Point by, Range<float> limit, Triangle* triangle) {
            triangle->corners[CORNERS - 1] = triangle->corners[0] + by + geo::Point{limit.low, limit.high};
        }
    }
}

#[test]
fn both_blocks_have_one_rust_type() -> Result<()> {
    let (mut triangle, by) = ([Triangle::default()], Point { x: 1.0, y: 2.0 });
    drawing::shift().emulate(one(), (&mut triangle,))?;
    drawing::place().emulate(
        one(),
        (
            by,
            Range {
                low: 10.0,
                high: 20.0,
            },
            &mut triangle,
        ),
    )?;
    assert_eq!(
        (triangle[0].fill, triangle[0].corners[2]),
        (Fill::Solid, Point { x: 11.0, y: 22.0 })
    );
    Ok(())
}

#[test]
fn imports_chain_and_can_be_renamed() -> Result<()> {
    use Point as Vertex;
    cuda! {
        #![import(drawing::Scene, Vertex)]
        __global__ void fill(Vertex at, Fill how, Scene* scene) { scene->first = {{at, at, at}, how}; }
    }
    #[kernel]
    fn last(scene: drawing::Scene, out: &mut [Vertex]) {
        cuda! { out[0] = Vertex(scene.first.corners[2]); }
    }
    let (at, mut scene, mut out) = (
        Point { x: 1.0, y: 2.0 },
        [Default::default()],
        [Point::default()],
    );
    fill().emulate(one(), (at, Fill::Solid, &mut scene))?;
    last().emulate(one(), (scene[0], &mut out))?;
    assert_eq!((scene[0].first.fill, out), (Fill::Solid, [at]));
    Ok(())
}

#[test]
fn a_shared_struct_holds_generated_types_and_exported_lengths() -> Result<()> {
    #[share]
    #[repr(C)]
    #[derive(Clone, Copy, Default)]
    struct Mesh {
        points: [Point; geometry::CORNERS as usize + 1],
        fill: Fill,
        span: Range<u8>,
    }
    #[kernel]
    fn close(meshes: &mut [Mesh]) {
        cuda! { meshes[1].points[CORNERS].y = 5, meshes[1].fill = Fill::Solid, meshes[1].span.high = 9; }
    }
    let mut meshes = [Mesh::default(); 2];
    close().emulate(one(), (&mut meshes,))?;
    let Mesh { points, fill, span } = meshes[1];
    assert_eq!((points[3].y, fill, span.high), (5.0, Fill::Solid, 9));
    Ok(())
}

#[test]
fn another_crates_block_keeps_its_own_files_and_flags() -> Result<()> {
    cuda! {
        #![import(model::Cell, model::SIDE)]
        __global__ void measure(Cell cell, int* out) { *out = area(cell) + SIDE; }
    }
    #[kernel]
    fn add(cell: model::Cell, out: &mut [i32]) {
        cuda! { out[0] += area(cell); }
    }
    let (cell, mut out) = (model::Cell { row: 2, column: 3 }, [0]);
    measure().emulate(one(), (cell, &mut out))?;
    add().emulate(one(), (cell, &mut out))?;
    assert_eq!(out, [132]);
    Ok(())
}

/// A macro is asked for each import in turn, and the block's text must come through them unharmed.
#[test]
fn directives_and_lines_survive() {
    const LINE: u32 = line!() + 6;
    cuda! {
        #![import(Point, model::MAX_SEQ)]
        #define TWICE(x) (2 * (x))
        #define BEYOND (MAX_SEQ + 1)
        __global__ void overrun(int* out) {
            out[TWICE(BEYOND)] = 1;
        }
    }
    let overrun = overrun().emulate(one(), (&mut [0; 14],));
    crate::assert_fails(overrun, &[&format!("imports.rs:{LINE}")]);
}

mod neighbours {
    use cuda_inline::cuda;

    cuda! {
        #![import(super::Fill)]
        struct Scratch { int value; };
        __global__ void first(Fill fill, int* out) { *out += Scratch{int(fill)}.value; }
    }
    cuda! {
        #![import(crate::imports::Fill)]
        struct Scratch { float value; };
        __global__ void second(Fill fill, int* out) { *out += Scratch{10.0f * int(fill)}.value; }
    }
}

#[test]
fn two_blocks_with_full_paths_can_each_have_a_struct_of_one_name() -> Result<()> {
    let mut out = [0];
    neighbours::first().emulate(one(), (Fill::Solid, &mut out))?;
    neighbours::second().emulate(one(), (Fill::Solid, &mut out))?;
    assert_eq!(out, [11]);
    Ok(())
}

#[test]
fn a_kernels_name_hides_no_function_of_the_imported_block() -> Result<()> {
    mod counting {
        cuda_inline::cuda! {
            #![nvrtc("-std=c++20")]
            template <class T> concept Small = sizeof(T) < 8;
            struct Sum { int total; __device__ void add(Small auto x) { total += x; } };
            __device__ int add(int x) { return 2 * x; }
            __global__ void __launch_bounds__(1 << 5) add(Sum* sum) {}
        }
    }
    cuda! {
        #![import(counting::Sum)]
        __device__ int add(double) { return 300; }
        __global__ void add(Sum* sum) { sum->add(add(3)); }
    }
    let mut sum = [counting::Sum { total: 1 }];
    add().emulate(one(), (&mut sum,))?;
    assert_eq!(sum[0].total, 7);
    Ok(())
}
