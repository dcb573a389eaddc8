//! Turns the signals that would end the driver into errors, so that boards are still powered off.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use miette::{Result, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// Signals are caught from its first use, so Ctrl-C ends a build in the usual way.
static IS_RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::default();
    for signal in [SIGINT, SIGQUIT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&flag)).expect("it can be caught");
    }
    flag
});

/// As [`check`], but it leaves signals alone if no board has been used.
pub fn check_if_caught() -> Result<()> {
    LazyLock::get(&IS_RAISED).map_or(Ok(()), |_| check())
}

/// Every wait calls this several times a second.
pub fn check() -> Result<()> {
    ensure!(!IS_RAISED.load(Ordering::Relaxed), "the run was interrupted");
    Ok(())
}
