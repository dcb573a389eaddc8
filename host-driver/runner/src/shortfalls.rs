//! The faults and caveats that no result line shows. `test`, `fuzz`, `console` and `verdict` all
//! end here, so that they agree.

use hyperstep_image::Label;
use hyperstep_verdict::Verdict;

use crate::budgets;
use crate::figures::Figures;

/// Adds what the image says of itself, and what the controller measured.
pub fn add(verdict: Verdict, label: Option<&Label>, figures: &Figures) -> Verdict {
    let built = label.into_iter().flat_map(|label| label.caveats.clone());
    let verdict = verdict.with(built).with(figures.gaps.caveats());
    match label {
        Some(label) => {
            budgets::judge_times(budgets::judge_stacks(verdict, label, figures), label, figures)
        }
        None => verdict,
    }
}
