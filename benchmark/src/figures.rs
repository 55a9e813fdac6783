//! The samples of a run, and the lines in which a measuring process reports them.
//!
//! A line is `sample SECONDS PART`, `result NUMBER`, `version TEXT` or `absent`, with tabs between
//! the fields.

use std::collections::BTreeSet;
use std::time::Duration;

/// Reports one sample to the parent. An empty `part` stands for the whole measurement.
pub fn emit(part: &str, time: Duration) {
    println!("sample\t{}\t{part}", time.as_secs_f64());
}

/// Reports a sum in which each value counts by its place.
pub fn emit_result(values: &[f32]) {
    let weighted = (1..)
        .zip(values)
        .map(|(place, &it)| f64::from(place) * f64::from(it));
    println!("result\t{}", weighted.sum::<f64>());
}

pub fn result_in(output: &str) -> Option<f64> {
    let number = output.lines().find_map(|it| it.strip_prefix("result\t"))?;
    Some(number.parse().unwrap_or(f64::NAN))
}

/// Reports that what this process was to measure is not installed.
pub fn emit_absent() {
    println!("absent");
}

#[derive(Default)]
pub struct Figures {
    /// The sorted samples of each figure, in seconds.
    pub samples: Vec<(String, Vec<f64>)>,
    pub versions: BTreeSet<String>,
    /// Labels, each with its error.
    pub failures: Vec<(String, String)>,
    absent: Vec<String>,
}

impl Figures {
    /// Takes in a process's output. Its figures are named `label` and `label: part`.
    pub fn read(&mut self, label: &str, output: &str) {
        for line in output.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["sample", seconds, part] => match (seconds.parse(), part) {
                    (Ok(seconds), "") => self.add(label.to_owned(), seconds),
                    (Ok(seconds), _) => self.add(format!("{label}: {part}"), seconds),
                    (Err(_), _) => self.fail(label, format!("`{seconds}` is no time")),
                },
                ["version", text] => drop(self.versions.insert(text.to_owned())),
                ["absent"] => self.mark_absent(label),
                _ => {}
            }
        }
    }

    fn add(&mut self, name: String, seconds: f64) {
        match self.samples.iter_mut().find(|(it, _)| *it == name) {
            Some((_, sorted)) => sorted.insert(sorted.partition_point(|&it| it < seconds), seconds),
            None => self.samples.push((name, vec![seconds])),
        }
    }

    /// Adds the figure `scaled`, which is `factor` times the figure `name`.
    pub fn scale(&mut self, name: &str, factor: f64, scaled: &str) {
        if let Some(median) = self.median(name) {
            self.add(scaled.to_owned(), factor * median);
        }
    }

    pub fn mark_absent(&mut self, label: &str) {
        self.absent.push(label.to_owned());
    }

    pub fn fail(&mut self, label: &str, error: String) {
        eprintln!("{label} failed: {error}");
        self.failures.push((label.to_owned(), error));
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    pub fn median(&self, name: &str) -> Option<f64> {
        let (_, sorted) = self.samples.iter().find(|(it, _)| it == name)?;
        Some(quantile(sorted, 0.5))
    }

    /// Why there is no figure called `name`.
    pub fn excuse(&self, name: &str) -> &'static str {
        let covers = |label: &String| name == label || name.starts_with(&format!("{label}: "));
        if self.failures.iter().any(|(label, _)| covers(label)) {
            "failed"
        } else if self.absent.iter().any(covers) {
            "absent"
        } else {
            "not run"
        }
    }
}

/// Interpolates between the two nearest samples.
pub fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let position = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (position.floor() as usize, position.ceil() as usize);
    sorted[below] + position.fract() * (sorted[above] - sorted[below])
}

#[cfg(test)]
mod tests {
    use super::Figures;

    #[test]
    fn medians_are_taken_across_processes() {
        let mut figures = Figures::default();
        figures.read("a", "ready\nsample\t9\t\nsample\t4\tload\n");
        figures.read("a", "sample\t1\t\nsample\t2\tload\nsample\t2\t\n");
        assert_eq!(figures.median("a"), Some(2.0));
        assert_eq!(figures.median("a: load"), Some(3.0));
    }

    #[test]
    fn a_missing_figure_says_why() {
        let mut figures = Figures::default();
        figures.read("a", "absent\n");
        figures.read("b", "sample\tsoon\t\n");
        let excuses = ["a: launch", "b", "ab"].map(|name| figures.excuse(name));
        assert_eq!(excuses, ["absent", "failed", "not run"]);
    }
}
