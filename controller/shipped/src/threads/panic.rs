//! HAMR's panic handler logs the panic, and then loops. This turns that back into a panic.

use alloc::format;
use alloc::string::String;

use hyperstep_board::Unit;
use hyperstep_board::outbox::{Death, Outbox};
use hyperstep_controller::fault::FaultReport;
use hyperstep_scheduler::Cause;

/// How much of the end of what was printed is searched.
pub const TEXT_BYTES: usize = 8192;

/// The report of a thread that was found in that loop, after this was printed.
pub fn reword(fault: FaultReport, printed: &str) -> FaultReport {
    let words = Outbox::of(Unit::CONTROLLER).last_words();
    words.clear();
    words.append(message(printed).as_bytes());
    FaultReport {
        cause: Cause::Instruction,
        death: Some(Death::Panic),
        message: words.bytes(),
        ..fault
    }
}

/// The last panic's place and message. The handler logs it as `PANIC: {info:#?}`.
fn message(printed: &str) -> String {
    let Some((_, info)) = printed.rsplit_once("PANIC: ") else {
        return "a place that it did not print".into();
    };
    let fields = || {
        let (message, location) = info.split_once("message: ")?.1.rsplit_once("location: ")?;
        let field =
            |name| Some(location.split_once(name)?.1.lines().next()?.trim_matches(['"', ',']));
        let (file, line) = (field("file: ")?, field("line: ")?);
        Some(format!("{file}:{line}: {}", message.trim_end().strip_suffix(',')?))
    };
    let text = fields().unwrap_or_else(|| info.into());
    alloc::vec::Vec::from_iter(text.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_panic_is_read_from_what_was_printed() {
        let printed = "PANIC: old\nERROR [a] PANIC: PanicInfo {\n    message: no location: 1,\n    or 2,\n    \
            location: Location {\n        file: \"src/a.rs\",\n        line: 7,\n        col: 5,\n    },\n}\n";
        assert_eq!(message(printed), "src/a.rs:7: no location: 1, or 2");
        assert_eq!(message("PANIC: in its own words\n"), "in its own words");
        assert_eq!(message("nothing\n"), "a place that it did not print");
    }
}
