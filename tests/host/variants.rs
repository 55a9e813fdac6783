//! Variants and listed instances: their names, and what is known of them at build.

use cuda_inline::{Grid, Origin, Result, cuda, kernel};

use crate::one;

cuda! {
    #![embed(sm_90)]
    #![nvrtc("-DSTEP=1", "-DSCALE=1")]
    #![instance("fill<{int, float}, {8, -2}>", "sized<2>")]
    #![variants(STEP = [2, -3], SCALE = [0.5f32, "1 + 1"])]
    #![variants(STEP = [7])]

    template <class T, int N> __global__ void fill(T* y) { *y = N + STEP * (SCALE); }
    template __global__ void fill<int, 16>(int*);
    template __global__ void fill<int, 8>(int*);

    namespace inner {
        template <class T> __global__ void deduced(T* y) { *y = 1; }
        template __global__ void deduced(double* y);
    }

    template <int N> struct Row { int values[N]; };
    template <int N> __global__ void sized(Row<N> row, int* y) { *y = row.values[N - 1]; }
}

#[test]
fn every_listed_combination_is_embedded_and_no_other() -> Result<()> {
    let with = |step: i32| fill::<f32, 8>().define("STEP", step);
    for (kernel, is_listed) in [
        (&*fill::<i32, -2>(), true),
        (&fill::<f32, 8>(), true),
        (&fill::<i32, 16>(), true),
        (&fill::<f32, 16>(), false),
        (&inner::deduced::<f64>(), true),
        (&with(7), true),
        (&with(2), false),
        (&with(-3).define("SCALE", 0.5f32), true),
        (&with(2).define("SCALE", "1 + 1").define("N", -2), true),
        (&with(2).define("SCALE", 0.5f64), false),
        (&fill::<i32, 8>().define("N", 16usize), true),
        (&fill::<i32, 8>().define("N", 17), false),
    ] {
        let is_embedded = kernel.compile("sm_90")?.origin() == Origin::Embedded;
        assert_eq!(is_embedded, is_listed, "{kernel:?}");
    }
    Ok(())
}

#[test]
fn define_sets_a_templates_value() -> Result<()> {
    let (kernel, mut y) = (fill::<i32, 8>().define("N", 30).define("STEP", 5), [0]);
    kernel.emulate(one(), (&mut y,))?;
    assert_eq!((y, &*kernel.name()), ([35], "fill<int, 30>[STEP=5]"));

    let row = Row { values: [1, 2] };
    let refused = sized::<2>().define("N", 3).emulate(one(), (row, &mut y));
    let message = refused.unwrap_err().to_string();
    assert!(message.contains("types of its parameters"), "{message}");
    Ok(())
}

#[test]
fn a_safe_call_is_not_vouched_for_with_another_value() {
    #[kernel(instance("last<{1, 2}>"), unsafe(grid = Grid::new(1, 1), requires(y.len() >= N)))]
    fn last<const N: usize>(y: &mut [i32]) {
        cuda! { y[N - 1] = 1; }
    }
    let refused = last::<1>().define("N", 2).emulate_call((&mut [0],));
    let message = refused.unwrap_err().to_string();
    assert!(message.contains("no safe call"), "{message}");
}

#[test]
fn variants_have_symbols_of_their_own() -> Result<()> {
    let symbol = |step| {
        Result::<_>::Ok(
            fill::<i32, 8>()
                .define("STEP", step)
                .compile("sm_90")?
                .lowered_name()
                .to_owned(),
        )
    };
    assert!(symbol(7)?.contains("STEP_7") && symbol(-8)?.contains("STEP_m8"));
    Ok(())
}

#[test]
fn an_instance_can_use_rusts_name_for_a_narrow_type() -> Result<()> {
    cuda! {
        #![instance("set<{bf16, f32}>")]
        #include <cuda_bf16.h>
        template <class T> __global__ void set(T* y) { *y = T(1.f); }
    }
    let mut y = [cuda_inline::bf16::ZERO];
    set::<cuda_inline::bf16>().emulate(one(), (&mut y,))?;
    assert_eq!(y[0].to_f32(), 1.0);
    Ok(())
}

#[test]
fn a_macro_can_make_the_list_of_instances() -> Result<()> {
    macro_rules! listing {
        ($ty:ty: $($n:literal),+) => {
            cuda! {
                #![embed(sm_90)]
                #![instance($(concat!("put<", stringify!($ty), ", ", $n, ">")),+)]
                template <class T, int N> __global__ void put(T* y) { *y = N; }
            }
        };
    }
    listing!(float: 4, -8);
    assert_eq!(put::<f32, 4>().compile("sm_90")?.origin(), Origin::Embedded);
    assert_eq!(
        put::<f32, -8>().compile("sm_90")?.origin(),
        Origin::Embedded
    );
    assert_ne!(put::<f32, 5>().compile("sm_90")?.origin(), Origin::Embedded);
    Ok(())
}
