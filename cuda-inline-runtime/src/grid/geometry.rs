//! A [`Grid`] made exact for one kernel, and checked against CUDA's limits.

use std::array;

use cuda_inline_compiler::FixedBlock;
use cuda_inline_model::limits::{MAX_BLOCK, MAX_GRID, MAX_THREADS, WARP};

use super::Grid;
use crate::Result;
use crate::base::Cause;

/// Eight warps fill a multiprocessor of any generation evenly, and leave little tail.
const PREFERRED_THREADS: u32 = 256;

/// What a compiled kernel asks of its launches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demands {
    pub max_threads: u32,
    /// From `__block_size__`.
    pub block: Option<FixedBlock>,
    /// From `__cluster_dims__` or `__block_size__`.
    pub cluster: Option<[u32; 3]>,
    /// From `#![shared_bytes]`.
    pub shared_bytes: usize,
}

impl Demands {
    /// Checks a block that the user has given.
    #[inline]
    pub fn check_block(&self, threads: [i64; 3]) -> Result<[u32; 3]> {
        match self.block.map(|block| block.threads) {
            None => fitting_block(threads, self.max_threads)
                .ok_or_else(|| refuse_block(threads, self.max_threads).into()),
            // CUDA takes a block of one thread to mean the kernel's own.
            Some(own) if threads == [1; 3] || threads == own.map(i64::from) => Ok(own),
            Some(own) => Err(Cause::OtherBlock(own, threads).into()),
        }
    }

    #[inline]
    pub fn grid_counts_clusters(&self) -> bool {
        self.block.is_some_and(|block| block.grid_counts_clusters)
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Geometry {
    /// As the driver takes it, which for a kernel with `__block_size__` is in clusters.
    pub blocks: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub shared_bytes: usize,
}

impl Geometry {
    /// What [`Geometry::new`] gives for a valid grid that has blocks and no options.
    #[inline(always)]
    pub fn plain(grid: &Grid, demands: &Demands) -> Option<Geometry> {
        if grid.has_options() || demands.block.is_some() || demands.cluster.is_some() {
            return None;
        }
        let mut blocks = Some(grid.size).filter(|size| size.iter().all(|&it| it > 0))?;
        let block = match grid.block {
            Some(block) => fitting_block(block, demands.max_threads)?,
            None => choose_block(grid.size, demands.max_threads),
        };
        if grid.covers {
            blocks = array::from_fn(|axis| divide_up(blocks[axis], block[axis]));
        }
        Some(Geometry {
            blocks: within(blocks, MAX_GRID)?,
            block,
            cluster: None,
            shared_bytes: grid.shared_bytes.unwrap_or(demands.shared_bytes),
        })
    }

    #[inline]
    pub fn new(grid: &Grid, demands: &Demands) -> Result<Geometry> {
        if grid.size.iter().any(|&size| size < 0) {
            return Err(Cause::NegativeGrid(grid.size).into());
        }
        let block = match (grid.block, demands.block) {
            (Some(block), _) => demands.check_block(block)?,
            (None, Some(own)) => own.threads,
            (None, None) => choose_block(grid.size, demands.max_threads),
        };
        let cluster = match grid.cluster {
            Some(cluster) => Some(check_cluster(cluster, demands.cluster)?),
            None => demands.cluster,
        };
        let blocks = match cluster {
            Some(cluster) if demands.grid_counts_clusters() => {
                count_clusters(grid, block, cluster)?
            }
            _ => count_blocks(grid, block, cluster)?,
        };
        Ok(Geometry {
            blocks,
            block,
            cluster,
            shared_bytes: grid.shared_bytes.unwrap_or(demands.shared_bytes),
        })
    }
}

#[inline]
fn count_blocks(grid: &Grid, block: [u32; 3], cluster: Option<[u32; 3]>) -> Result<[u32; 3]> {
    let mut blocks = grid.size;
    if grid.covers {
        for axis in 0..3 {
            let needed = divide_up(blocks[axis], block[axis]);
            let step = cluster.map_or(1, |cluster| cluster[axis]);
            blocks[axis] = divide_up(needed, step).saturating_mul(step.into());
        }
    }
    let blocks = within(blocks, MAX_GRID).ok_or(Cause::GridTooLarge(blocks, MAX_GRID))?;
    match cluster {
        Some(cluster) if (0..3).any(|axis| blocks[axis] % cluster[axis] != 0) => {
            Err(Cause::PartOfCluster(blocks, cluster).into())
        }
        _ => Ok(blocks),
    }
}

#[cold]
fn count_clusters(grid: &Grid, block: [u32; 3], cluster: [u32; 3]) -> Result<[u32; 3]> {
    let mut in_blocks = *grid;
    if !grid.covers {
        in_blocks.size =
            array::from_fn(|axis| grid.size[axis].saturating_mul(cluster[axis].into()));
    }
    let blocks = count_blocks(&in_blocks, block, Some(cluster))?;
    Ok(array::from_fn(|axis| blocks[axis] / cluster[axis]))
}

/// Most axes are 1, and a 64-bit division is a measurable part of a launch.
#[inline]
fn divide_up(size: i64, by: u32) -> i64 {
    if by.is_power_of_two() {
        ((size as u64 + u64::from(by - 1)) >> by.trailing_zeros()) as i64
    } else {
        (size as u64).div_ceil(by.into()) as i64
    }
}

#[inline]
fn within(size: [i64; 3], limit: [u32; 3]) -> Option<[u32; 3]> {
    let fits = (0..3).all(|axis| (1..=limit[axis].into()).contains(&size[axis]));
    fits.then(|| size.map(|size| size as u32))
}

#[inline]
fn fitting_block(threads: [i64; 3], max_threads: u32) -> Option<[u32; 3]> {
    within(threads, MAX_BLOCK).filter(|block| block.iter().product::<u32>() <= max_threads)
}

#[cold]
fn refuse_block(threads: [i64; 3], max_threads: u32) -> Cause<'static> {
    let total = threads.into_iter().fold(1, i64::saturating_mul);
    if threads.iter().any(|&size| size < 1) {
        Cause::EmptyBlock(threads)
    } else if total <= max_threads.into() {
        Cause::BlockTooLong(threads, MAX_BLOCK)
    } else {
        Cause::TooManyThreads(total, max_threads, MAX_BLOCK[0])
    }
}

fn check_cluster(blocks: [i64; 3], required: Option<[u32; 3]>) -> Result<[u32; 3]> {
    const MAX: u32 = 16;
    let cluster = within(blocks, [MAX; 3])
        .filter(|cluster| cluster.iter().product::<u32>() <= MAX)
        .ok_or(Cause::ClusterSize(blocks, MAX))?;
    match required {
        Some(required) if required != cluster => Err(Cause::OtherCluster(required, cluster).into()),
        _ => Ok(cluster),
    }
}

/// Gives x a warp, so that rows are read together, y and z what they can use, and x the rest.
#[inline]
fn choose_block(size: [i64; 3], max_threads: u32) -> [u32; 3] {
    let threads = PREFERRED_THREADS.min(max_threads);
    if size[1..] == [1, 1] {
        return [threads, 1, 1];
    }
    let take = |axis: usize, most: u32| {
        (size[axis].min(MAX_THREADS.into()) as u32)
            .next_power_of_two()
            .min(most)
    };
    let x = take(0, WARP.min(threads));
    let y = take(1, threads / x);
    let z = take(2, (threads / (x * y)).min(MAX_BLOCK[2]));
    [threads / (y * z), y, z]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(grid: Grid, max_threads: u32) -> Result<([u32; 3], [u32; 3]), String> {
        let demands = Demands {
            max_threads,
            block: None,
            cluster: None,
            shared_bytes: 0,
        };
        let geometry = Geometry::new(&grid, &demands).map_err(|error| error.to_string());
        let plain = Geometry::plain(&grid, &demands);
        let expected = geometry.as_ref().ok().filter(|_| !grid.has_options());
        assert_eq!(plain.as_ref(), expected);
        let geometry = geometry?;
        Ok((geometry.blocks, geometry.block))
    }

    #[test]
    fn covering_chooses_a_block_that_the_kernel_allows() {
        assert_eq!(
            resolve(Grid::covering(1000), 1024),
            Ok(([4, 1, 1], [256, 1, 1]))
        );
        assert_eq!(
            resolve(Grid::covering(1000), 96),
            Ok(([11, 1, 1], [96, 1, 1]))
        );
        assert_eq!(
            resolve(Grid::covering((100, 100)), 1024),
            Ok(([4, 13, 1], [32, 8, 1]))
        );
        assert_eq!(
            resolve(Grid::covering((999, 2)), 1024),
            Ok(([8, 1, 1], [128, 2, 1]))
        );
        assert_eq!(
            resolve(Grid::covering((1, 1, 999)), 1024),
            Ok(([1, 1, 16], [4, 1, 64]))
        );
        assert_eq!(
            resolve(Grid::covering(1000).block(100).cluster(4), 1024),
            Ok(([12, 1, 1], [100, 1, 1]))
        );
    }

    #[test]
    fn a_fixed_block_is_chosen_and_its_grid_counts_clusters() {
        let demands = Demands {
            max_threads: 64,
            block: Some(FixedBlock {
                threads: [16, 4, 1],
                grid_counts_clusters: true,
            }),
            cluster: Some([2, 1, 1]),
            shared_bytes: 0,
        };
        let resolve = |grid| Geometry::new(&grid, &demands).map(|it| (it.blocks, it.block));
        for (grid, clusters) in [
            (Grid::covering((65, 9)), [3, 3, 1]),
            (Grid::new(3, (16, 4)), [3, 1, 1]),
            (Grid::new(3, 1).cluster(2), [3, 1, 1]),
        ] {
            assert_eq!(resolve(grid).unwrap(), (clusters, [16, 4, 1]));
        }
        for (grid, expected) in [
            (
                Grid::new(1, 64),
                "is 16 x 4 x 1, but the launch asks for 64",
            ),
            (Grid::new(1 << 30, 1), "2147483648 blocks exceeds"),
        ] {
            let message = resolve(grid).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn only_a_grid_without_negative_sizes_is_empty() {
        assert!(Grid::covering((5, 0)).is_empty());
        assert!(!Grid::covering((-5, 0)).is_empty());
    }

    #[test]
    fn refusals_give_the_numbers() {
        for (grid, expected) in [
            (Grid::covering(-3), "size, -3, is negative"),
            (Grid::new(1, 0), "block of 0 threads is empty"),
            (
                Grid::new(1, (32, 32)),
                "1024 threads is too large: this kernel allows 512",
            ),
            (Grid::new(1, u64::MAX), "too large"),
            (Grid::new(1, (1, 1, 65)), "1 x 1 x 65 threads exceeds"),
            (Grid::new((1, 65_536), 1), "1 x 65536 x 1 blocks exceeds"),
            (Grid::new(1u64 << 32, 1), "4294967296 blocks exceeds"),
            (
                Grid::covering(u64::MAX).block(1).cluster(3),
                "blocks exceeds",
            ),
            (
                Grid::new(5, 1).cluster(2),
                "5 blocks is not a whole number of clusters of 2",
            ),
            (Grid::new(32, 1).cluster(32), "1 to 16 blocks, not 32"),
        ] {
            let message = resolve(grid, 512).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
