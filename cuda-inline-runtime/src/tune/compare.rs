//! Whether a candidate's output is the reference's.

use super::layout::Layout;
use super::number::Number;

/// Elements are first compared in runs of about so many bytes, since most are equal to the bit.
const RUN_BYTES: usize = 4096;

/// How many values a field's usual size is judged by.
const SAMPLES: usize = 1024;

/// A float may be `absolute + relative * |expected|` from what is expected.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

/// The first value that is too far off.
#[derive(Debug, PartialEq)]
pub(super) struct Difference {
    pub element: usize,
    pub found: String,
    pub expected: String,
    pub is_float: bool,
}

/// Both must be whole elements, and as many.
pub(super) fn first_difference(
    found: &[u8],
    expected: &[u8],
    layout: &Layout,
    tolerance: Option<Tolerance>,
) -> Option<Difference> {
    if found == expected {
        return None;
    }
    let tolerance_of = |&number: &_| tolerance.unwrap_or_else(|| usual(expected, layout, number));
    let tolerances = Vec::from_iter(layout.numbers.iter().map(tolerance_of));
    let differs_at = |start: usize| {
        let mut numbers = layout.numbers.iter().zip(&tolerances);
        numbers.find_map(|(&(offset, number), tolerance)| {
            let [found, expected] =
                [found, expected].map(|it| &it[start + offset..][..number.size()]);
            (!tolerance.allows(number, found, expected)).then(|| Difference {
                element: start / layout.size,
                found: number.show(found),
                expected: number.show(expected),
                is_float: number.float(found).is_some(),
            })
        })
    };
    let step = RUN_BYTES.next_multiple_of(layout.size);
    let runs = (0..found.len())
        .step_by(step)
        .map(|start| start..found.len().min(start + step));
    let unequal = runs.filter(|run| found[run.clone()] != expected[run.clone()]);
    unequal
        .flat_map(|run| run.step_by(layout.size))
        .find_map(differs_at)
}

/// For an update so small that the values from before it would pass: a quarter of its largest step.
/// `None` if it changes no float's value.
pub(super) fn within_update(before: &[u8], after: &[u8], layout: &Layout) -> Option<Tolerance> {
    let elements = before
        .chunks_exact(layout.size)
        .zip(after.chunks_exact(layout.size));
    let steps = elements.flat_map(|(before, after)| {
        layout.numbers.iter().filter_map(|&(offset, number)| {
            Some((number.float(&after[offset..])? - number.float(&before[offset..])?).abs())
        })
    });
    let largest = steps.filter(|it| it.is_finite()).fold(0.0, f64::max);
    (largest > 0.0).then_some(Tolerance {
        relative: 0.0,
        absolute: largest / 4.0,
    })
}

impl Tolerance {
    fn allows(&self, number: Number, found: &[u8], expected: &[u8]) -> bool {
        let Some((found, expected)) = number.float(found).zip(number.float(expected)) else {
            return found == expected;
        };
        if !found.is_finite() || !expected.is_finite() {
            return found == expected || found.is_nan() && expected.is_nan();
        }
        found == expected
            || (found - expected).abs() <= self.absolute + self.relative * expected.abs()
    }
}

/// A sum that nearly cancels is only as exact as its terms, so the absolute part follows the size of
/// the field's values. That is the lower quartile of the distinct ones, which a mask's leave alone.
fn usual(expected: &[u8], layout: &Layout, (offset, number): (usize, Number)) -> Tolerance {
    let elements = expected.chunks_exact(layout.size);
    // An odd step does not stay in one column of a matrix.
    let step = (elements.len() / SAMPLES) | 1;
    let values = elements
        .step_by(step)
        .filter_map(|it| number.float(&it[offset..]));
    let mut sizes = Vec::from_iter(values.map(f64::abs).filter(|it| it.is_normal()));
    sizes.sort_by(f64::total_cmp);
    sizes.dedup();
    let relative = number.usual_tolerance();
    let absolute = relative * sizes.get(sizes.len() / 4).unwrap_or(&0.0);
    Tolerance { relative, absolute }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs_at(found: &[f32], expected: &[f32]) -> Option<usize> {
        let bytes = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes()));
        let layout = Layout {
            size: 4,
            numbers: vec![(0, Number::F32)],
        };
        first_difference(&bytes(found), &bytes(expected), &layout, None).map(|it| it.element)
    }

    #[test]
    fn rounding_passes_and_nothing_else_does() {
        let expected = [
            50.0,
            1e-3,
            -1e30,
            -1e30,
            -1e30,
            40.0,
            f32::NAN,
            f32::INFINITY,
            0.0,
        ];
        let with = |index: usize, value| {
            let mut found = expected;
            found[index] = value;
            differs_at(&found, &expected)
        };
        for (index, value) in [(0, 50.001), (1, 2e-3), (6, -f32::NAN), (8, -0.0)] {
            assert_eq!(with(index, value), None, "{value}");
        }
        for (index, value) in [
            (0, 50.1),
            (0, f32::NAN),
            (1, 0.1),
            (6, 0.0),
            (7, f32::MAX),
            (8, 0.1),
        ] {
            assert_eq!(with(index, value), Some(index), "{value}");
        }
    }

    #[test]
    fn a_mask_over_most_values_does_not_widen_the_tolerance() {
        let mut expected = [-1e9; 32];
        expected[..3].copy_from_slice(&[1.0, 2.0, 3.0]);
        let found = [&[777.0], &expected[1..]].concat();
        assert_eq!(differs_at(&found, &expected), Some(0));
    }

    #[test]
    fn the_last_element_counts() {
        let expected = vec![1.0; 5000];
        let found = [&expected[1..], &[2.0]].concat();
        assert_eq!(differs_at(&found, &expected), Some(4999));
    }
}
