//! `#[share]` on structs and enums.

use std::ffi::c_void;

use cuda_inline::{Grid, Ptr, Result, cuda, kernel, share};
use cuda_inline_test_model::{self as model, Body, Charge};

use crate::one;

fn body() -> Body {
    let charge = Charge {
        sign: -1,
        amount: 0.5,
    };
    Body {
        charge,
        ..Body::default()
    }
}

#[test]
fn what_a_struct_depends_on_comes_along() -> Result<()> {
    cuda! {
        #![import(model::Body)]
        __global__ void recharge(Charge charge, Body* bodies) {
            bodies[1].charge = charge;
            bodies[1].trail[MAX_SEQ - 1] = float(HEADS);
        }
    }
    let mut bodies = [Body::default(); 2];
    recharge().emulate(one(), (body().charge, &mut bodies))?;
    assert_eq!(
        (bodies[1].charge, bodies[1].trail[5].to_f32()),
        (body().charge, 2.0)
    );
    Ok(())
}

#[test]
fn included_and_linked_files_see_it() -> Result<()> {
    cuda! {
        #![import(Body)]
        #![link("files/linked/charge.cu")]
        #include "files/uses-body.cu"
        __device__ double signed_amount(Charge charge);
        __global__ void ask(Body body, float* out) { *out = signed_amount(body.charge); }
    }
    let mut out = [0.0; 2];
    weigh().emulate(one(), (&[body()], &mut out[..1]))?;
    ask().emulate(one(), (body(), &mut out[1..]))?;
    assert_eq!(out, [3.0, -0.5]);
    Ok(())
}

/// Items of the same names, and of the same text too.
macro_rules! twins {
    ($($module:ident $length:literal),+) => {$(
        mod $module {
            #[cuda_inline::share]
            const LEN: usize = $length;
            #[cuda_inline::share]
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct Row(pub [u16; LEN]);
        }
    )+};
}
twins!(short 2, long 3);

#[test]
fn items_of_one_name_stay_apart() -> Result<()> {
    use long::Row as Long;
    cuda! {
        #![import(short::Row as Short, Long, self::long::Row as Again)]
        struct Row { int own; };
        __global__ void ends(Short a, Again b, Row c, int* out) { *out = a._0[1] + Long(b)._0[2] + c.own; }
    }
    #[kernel]
    fn sizes(a: short::Row, b: long::Row, out: &mut [i32]) {
        cuda! { out[0] += sizeof a * sizeof b; }
    }
    let (a, b, mut out) = (short::Row([1, 2]), long::Row([10, 20, 30]), [0]);
    ends().emulate(one(), (a, b, Row { own: 100 }, &mut out))?;
    sizes().emulate(one(), (a, b, &mut out))?;
    assert_eq!(out, [156]);
    Ok(())
}

#[share]
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Child {
    parent: Ptr<Parent>,
    age: u32,
}

#[share]
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Parent {
    eldest: Child,
    others: Ptr<[Child; 2]>,
    anything: Ptr<c_void>,
}

#[test]
fn structs_can_point_to_each_other() -> Result<()> {
    cuda! {
        #![import(Parent)]
        __global__ void adopt(Parent* parent) {
            Child child = {parent, 7};
            child.parent->eldest.age = child.age + sizeof *parent->others;
        }
    }
    #[kernel(import(Child), instance())]
    fn grow<T>(people: &mut [T]) {
        cuda! { people[0].eldest.age += 1; }
    }
    let mut parents = [Parent::default()];
    adopt().emulate(one(), (&mut parents,))?;
    grow::<Parent>().emulate(one(), (&mut parents,))?;
    assert_eq!(parents[0].eldest.age, 40);
    Ok(())
}

#[test]
fn only_the_fields_that_cfg_leaves_count() -> Result<()> {
    #[derive(Clone, Copy)]
    #[share]
    #[cfg_attr(test, repr(C, packed))]
    struct Counts {
        #[cfg(not(test))]
        names: Vec<String>,
        r#type: u8,
        total: u64,
    }
    #[kernel(instance())]
    fn double<T>(all: &mut [T]) {
        cuda! { all[1].total *= all[1].type; }
    }
    let mut all = [Counts {
        r#type: 2,
        total: 21,
    }; 2];
    double().emulate(one(), (&mut all,))?;
    assert_eq!([all[0].total, all[1].total], [21, 42]);
    Ok(())
}

#[share]
#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Activation {
    Relu,
    Square = u64::MAX,
}

#[test]
fn an_enum_goes_by_value_alone_or_in_a_struct() -> Result<()> {
    #[share]
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Layers {
        steps: [Activation; 2],
    }
    cuda! {
        #![import(Layers)]
        #![export(FIRST)]
        constexpr Activation FIRST = Activation::Square;
        struct Network { Activation first; Layers rest; };
        __device__ float apply(Activation how, float x) { return how == Activation::Relu ? fmaxf(x, 0) : x * x; }
        __global__ void run(Network it, float* x) { *x = apply(it.rest.steps[1], apply(it.first, *x)); }
    }
    #[kernel(unsafe(grid = Grid::new(1, 1), requires(x.len() == 1, how == Activation::Relu)))]
    fn once(how: Activation, network: Network, x: &mut [f32]) {
        cuda! { x[0] = apply(how, x[0] + apply(network.first, 10)); }
    }
    let rest = Layers {
        steps: [Activation::Relu, Activation::Square],
    };
    let (network, mut x) = (Network { first: FIRST, rest }, [-2.0]);
    run().emulate(one(), (network, &mut x))?;
    once().emulate_call((Activation::Relu, network, &mut x))?;
    assert_eq!(x, [116.0]);
    Ok(())
}

#[test]
fn an_edit_changes_what_is_compiled() -> Result<()> {
    macro_rules! code_with {
        ($value:literal) => {{
            #[share]
            const STEP: i32 = $value;
            cuda! {
                #![import(STEP)]
                __global__ void advance(int* x) { *x += STEP; }
            }
            let mut x = [0];
            advance().emulate(one(), (&mut x,))?;
            x[0]
        }};
    }
    assert_eq!([code_with!(3), code_with!(4)], [3, 4]);
    Ok(())
}

#[test]
fn an_enum_can_be_written_to_an_emulated_variable() -> Result<()> {
    cuda! {
        #![import(Activation)]
        __constant__ Activation chosen;
        __global__ void is_square(bool* out) { *out = chosen == Activation::Square; }
    }
    let mut out = [false];
    chosen().write_emulated(&Activation::Square)?;
    is_square().emulate(one(), (&mut out,))?;
    assert_eq!(out, [true]);
    Ok(())
}
