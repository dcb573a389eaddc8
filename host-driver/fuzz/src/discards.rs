//! Why runs were discarded, and whether enough were left for a verdict.

#[derive(Default)]
pub struct Discards {
    /// Each clause that driven values broke, with the number of runs that it discarded.
    pub clauses: Vec<(u64, String)>,
    /// Each thread, other than the one under test, that failed, with the number of runs that it cut
    /// short.
    pub threads: Vec<(u64, String)>,
    /// How many other runs lasted at least as long as the average run that those threads cut short.
    pub spared: u64,
}

impl Discards {
    pub fn summary(&self, runs: u64) -> String {
        let clauses = self.clauses.iter().map(|(n, it)| (*n, format!("the driving broke {it}")));
        let threads = self.threads.iter().map(|(n, it)| (*n, format!("thread {it} failed")));
        let all = clauses.chain(threads);
        let total: u64 = all.clone().map(|it| it.0).sum();
        let commonest = all.max().map(|(count, cause)| format!(", {count} because {cause}"));
        format!("{total} of {runs} runs{}", commonest.unwrap_or_default())
    }

    /// Says why the search cannot be trusted, if other threads' failures ended a tenth of all runs
    /// and nine in ten of those that got that far. Shorter runs are left out of the second ratio,
    /// since they end before the failure could occur.
    pub fn obstruction(&self, runs: u64) -> Option<String> {
        let (_, thread) = self.threads.iter().max()?;
        let cut: u64 = self.threads.iter().map(|it| it.0).sum();
        (cut >= 9 * self.spared && cut * 10 >= runs).then(|| {
            format!("thread {thread} failed in nearly every run that got far enough, and cut the search short")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_common_failure_that_few_runs_outlast_obstructs_a_search() {
        let obstructs = |cut, spared| {
            let threads = vec![(cut, "a".to_owned())];
            Discards { clauses: Vec::new(), threads, spared }.obstruction(1000).is_some()
        };
        assert!(obstructs(300, 0) && obstructs(900, 100));
        assert!(!obstructs(500, 500) && !obstructs(5, 0));
    }
}
