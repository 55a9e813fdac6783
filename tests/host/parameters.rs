//! The rarer kinds of parameter.

use cuda_inline::{Bytes, Result, cuda};

use crate::{assert_fails, one};

#[test]
fn a_reference_takes_a_buffer() -> Result<()> {
    cuda! {
        #![instance()]
        #![instance(of_floats = "add<float>(float&, const float (&)[2])")]
        template <class T> __global__ void add(T& sum, const T (&terms)[2]) { sum += terms[1]; }
    }
    let mut sum = [1];
    add::<i32>().emulate(one(), (&mut sum, &[[0, 5]]))?;
    assert_eq!(sum, [6]);
    let mut sum = [1.0];
    of_floats().emulate(one(), (&mut sum, &[[0.0, 0.5]]))?;
    assert_eq!(sum, [1.5]);
    Ok(())
}

#[test]
fn a_function_pointer_goes_from_one_kernel_to_another() -> Result<()> {
    cuda! {
        __device__ int negate(int x) { return -x; }
        __global__ void choose(int (**step)(int)) { *step = negate; }
        __global__ void map(int* out, int (*step)(int)) { out[0] = step(out[0]); }
    }
    let mut address = [0_u64];
    choose().emulate(one(), (&mut address,))?;
    let mut out = [3];
    map().emulate(one(), (&mut out, address[0]))?;
    assert_eq!(out, [-3]);
    Ok(())
}

#[test]
fn a_tag_takes_nothing() -> Result<()> {
    cuda! {
        #![instance()]
        #include <type_traits>
        template <bool Add> __global__ void store(int* out, std::bool_constant<Add>, int n) {
            out[0] = Add ? out[0] + n : n;
        }
    }
    let mut out = [1];
    store::<true>().emulate(one(), (&mut out, (), 2))?;
    assert_eq!(out, [3]);
    Ok(())
}

#[test]
fn restricted_fields_and_copy_constructors_cross() -> Result<()> {
    cuda! {
        struct View {
            float* __restrict__ data;
            const float* __restrict__ others[2];
            int n;
            __host__ __device__ View(const View& other) : data(other.data), n(other.n) {}
        };
        __global__ void k(const __grid_constant__ View view, int* out) { out[0] = view.n; }
    }
    let mut out = [0];
    k().emulate(
        one(),
        (
            View {
                n: 7,
                ..Default::default()
            },
            &mut out,
        ),
    )?;
    assert_eq!(out, [7]);
    Ok(())
}

#[test]
fn a_struct_within_a_host_class_crosses() -> Result<()> {
    cuda! {
        #include <cudnn.h>
        #include <vector>
        struct Plan { cudnnHandle_t handle = nullptr; };
        class Model {
        public:
            struct Weights { float scale; };
            std::vector<float> history;
            Plan plan;
        };
        __global__ void apply(Model::Weights weights, float* out) { out[0] *= weights.scale; }
    }
    let mut out = [2.0];
    apply().emulate(one(), (Model_Weights { scale: 4.0 }, &mut out))?;
    assert_eq!(out, [8.0]);
    Ok(())
}

#[test]
fn concepts_choose_a_layout() -> Result<()> {
    cuda! {
        #![instance()]
        #![nvrtc("-std=c++20")]
        template <class T> concept wide = sizeof(T) > 4;
        template <class T> struct Cell { T first; };
        template <wide T> struct Cell<T> { T only; };
        template <wide T> __global__ void k(Cell<double> a, Cell<int> b, T* out) { *out = a.only + b.first; }
    }
    let mut out = [0.0];
    k::<f64>().emulate(
        one(),
        (Cell_double { only: 0.5 }, Cell_int { first: 2 }, &mut out),
    )?;
    assert_eq!(out, [2.5]);
    Ok(())
}

#[test]
fn a_reference_that_only_the_compiler_sees_takes_an_address() {
    cuda! {
        __device__ const char& made(char);
        __global__ void k(decltype(made(0)) letter) {}
    }
    assert_fails(k().emulate(one(), (Bytes(0_u8),)), &["takes 8 bytes"]);
}

#[test]
fn the_compiler_chooses_a_named_instance() -> Result<()> {
    cuda! {
        #![instance(chosen = "library::run<Pick<Wide>::Op>")]
        #![shared_bytes(library::run = "4 * Op::factor")]
        struct Wide { using wide = void; };
        struct One { static const int factor = 1; };
        struct Two { static const int factor = 2; };
        template <class, class = void> struct Pick { using Op = One; };
        template <class T> struct Pick<T, decltype(void(sizeof(typename T::wide*)))> { using Op = Two; };
        namespace library {
        template <class Op> __global__ void run(int* out) {
            extern __shared__ int cells[];
            cells[Op::factor - 1] = Op::factor;
            *out = *(volatile int*)&cells[Op::factor - 1];
        }
        }
    }
    let mut out = [0];
    chosen().emulate(one(), (&mut out,))?;
    assert_eq!(out, [2]);
    Ok(())
}

#[test]
fn a_librarys_parameters_are_left_to_the_compiler() -> Result<()> {
    cuda! {
        #![instance(chosen = "run<Op<int>>")]
        template <class, class = void> struct Op;
        template <class T> struct Op<T, decltype(void(T()))> { struct Params { T n; }; };
        template <class Kernel> __global__ void run(int* out, typename Kernel::Params params) { *out = params.n; }
    }
    let mut out = [0];
    chosen().emulate(one(), (&mut out, Bytes(5)))?;
    assert_eq!(out, [5]);
    Ok(())
}

#[test]
fn a_class_that_only_the_compiler_can_lay_out_takes_bytes() -> Result<()> {
    cuda! {
        template <class T> __device__ T made(T);
        struct Shape { int rows, columns; };
        struct Nothing {};
        struct Wrapped { Nothing nothing; };
        struct Flag { char is_set; };
        __global__ void k(
            decltype(made(Shape{})) shape, decltype(made(Wrapped{})), decltype(made(Flag{})) flag, int* out
        ) {
            out[0] = shape.rows * shape.columns + flag.is_set;
        }
    }
    let mut out = [0];
    k().emulate(one(), (Bytes([3, 4]), (), Bytes(1_u8), &mut out))?;
    assert_eq!(out, [13]);
    let short = k().emulate(one(), (Bytes(3), (), Bytes(1_u8), &mut out));
    assert_fails(short, &["`k`", "`shape`", "takes 8 bytes", "has 4"]);
    let missing = k().emulate(one(), (Bytes([3, 4]), (), (), &mut out));
    assert_fails(missing, &["`flag`", "takes 1 bytes", "has 0"]);
    let needless = k().emulate(one(), (Bytes([3, 4]), Bytes(0), Bytes(1_u8), &mut out));
    assert_fails(needless, &["parameter 2 takes", "pass `()`"]);
    Ok(())
}

#[test]
fn a_standard_array_takes_bytes() -> Result<()> {
    cuda! {
        #include <array>
        __global__ void k(std::array<int, 2> pair, int* out) { *out = pair[1]; }
    }
    let mut out = [0];
    k().emulate(one(), (Bytes([1, 2]), &mut out))?;
    assert_eq!(out, [2]);
    Ok(())
}

#[test]
fn a_bit_field_is_data() -> Result<()> {
    cuda! {
        template <class T> __device__ T made(T);
        struct Bits { unsigned char low : 3; };
        __global__ void k(decltype(made(Bits{})) bits, int* out) { *out = bits.low; }
    }
    let mut out = [0];
    k().emulate(one(), (Bytes(5_u8), &mut out))?;
    assert_eq!(out, [5]);
    assert_fails(k().emulate(one(), ((), &mut out)), &["the argument has 0"]);
    Ok(())
}

#[test]
fn a_standard_tuple_takes_no_bytes() {
    cuda! {
        #![instance()]
        #include <tuple>
        template <int N> __global__ void k(decltype(std::make_tuple(1, 2)) pair, int* out) { *out = std::get<N>(pair); }
    }
    let launched = k::<0>().emulate(one(), (Bytes([1, 2]), &mut [0]));
    assert_fails(launched, &["cannot be a parameter"]);
}
