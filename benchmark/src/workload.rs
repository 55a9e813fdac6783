//! What the contestants compile from an empty cache, as the peers get it.
//!
//! Every kernel takes `(int n, float* y)`, and runs once on one block.

pub const VARIANTS: usize = 32;
/// A peer takes a minute for all the variants that use CUB, so it is timed on the first few.
pub const FEW: usize = 4;

const NUMBERED: &str = include_str!("../kernels/numbered.cu");
const REDUCED: &str = include_str!("../kernels/reduced.cu");
const UNUSED: &str = include_str!("../kernels/unused.cu");
const APPLICATION: &str = include_str!("../kernels/application.cu");

/// The classes of CUB that the application uses, each with its header.
const CUB_HEADERS: [(&str, &str); 4] = [
    ("BlockDiscontinuity", "block_discontinuity"),
    ("BlockRadixSort", "block_radix_sort"),
    ("BlockReduce", "block_reduce"),
    ("BlockScan", "block_scan"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// One small kernel.
    Alone,
    /// The same, in a file that includes CUB and cooperative groups.
    BesideHeaders,
    /// Instances of one template, which can be compiled in groups.
    Instances,
    /// Kernels that differ in a `define`, so that each takes a compile of its own.
    Variants,
    CubVariants,
    FewCubVariants,
    Application,
    /// The same, for a peer that compiles it all at once.
    ApplicationInOneFile,
}

impl Workload {
    pub const ALL: [Workload; 8] = {
        use Workload::*;
        [
            Alone,
            BesideHeaders,
            Instances,
            Variants,
            CubVariants,
            FewCubVariants,
            Application,
            ApplicationInOneFile,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            Workload::Alone => "alone",
            Workload::BesideHeaders => "beside headers",
            Workload::Instances => "one block",
            Workload::Variants => "variants",
            Workload::CubVariants => "CUB variants",
            Workload::FewCubVariants => "a few CUB variants",
            Workload::Application => "application",
            Workload::ApplicationInOneFile => "application in one file",
        }
    }

    /// The workload that must leave the same values.
    pub fn twin(self) -> Workload {
        match self {
            Workload::BesideHeaders => Workload::Alone,
            Workload::Instances => Workload::Variants,
            Workload::ApplicationInOneFile => Workload::Application,
            other => other,
        }
    }

    /// The text of each compile.
    pub fn sources(self) -> Vec<String> {
        let variants = |count, text| {
            Vec::from_iter((0..count).map(|it| format!("#define NUMBER {it}\n{text}")))
        };
        match self {
            Workload::Alone => variants(2, NUMBERED).split_off(1),
            Workload::BesideHeaders => vec![UNUSED.to_owned()],
            Workload::Instances | Workload::Variants => variants(VARIANTS, NUMBERED),
            Workload::CubVariants => variants(VARIANTS, REDUCED),
            Workload::FewCubVariants => variants(FEW, REDUCED),
            Workload::Application => APPLICATION
                .split("\n\n")
                .skip(1)
                .map(with_own_header)
                .collect(),
            Workload::ApplicationInOneFile => vec![APPLICATION.to_owned()],
        }
    }
}

fn with_own_header(kernel: &str) -> String {
    let used = CUB_HEADERS.iter().filter(|it| kernel.contains(it.0));
    String::from_iter(used.map(|it| format!("#include <cub/block/{}.cuh>\n", it.1))) + kernel
}

/// The kernels to run, in their order.
pub fn kernels_in(source: &str) -> impl Iterator<Item = &str> {
    let heads = source.split("extern \"C\" __global__ void ").skip(1);
    heads.filter_map(|it| it.split('(').next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_application_has_the_same_kernels_either_way() {
        let apart = Workload::Application.sources();
        let names = Vec::from_iter(apart.iter().flat_map(|it| kernels_in(it)));
        assert_eq!(names, Vec::from_iter(kernels_in(APPLICATION)));
        assert_eq!((names.len(), apart.len()), (30, 30));
        assert_eq!(apart.iter().filter(|it| it.contains("#include")).count(), 8);
    }
}
