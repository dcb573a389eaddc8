//! Compiles the C under test. Undefined behaviour in it traps.

/// The names that the host's C library, or the ports' Rust, defines too.
const TAKEN: [&str; 8] = [
    "printf",
    "vprintf",
    "snprintf",
    "vsnprintf",
    "putchar",
    "puts",
    "hyperstep_log",
    "hyperstep_apart",
];

fn main() {
    let mut build = cc::Build::new();
    for name in TAKEN {
        build.define(&format!("{name}(...)"), &*format!("tested_{name}(__VA_ARGS__)"));
    }
    build
        .files([
            "../../scheduler/c/machine.c",
            "../../ports/c/printf.c",
            "../../supervisor/c/access.c",
        ])
        .include("../../ports/c/include")
        .std("gnu11")
        .flags(["-ffreestanding", "-funsigned-char"])
        .flags(["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"])
        .warnings_into_errors(true)
        .compile("tested");
    println!("cargo::rerun-if-changed=../../scheduler/c");
    println!("cargo::rerun-if-changed=../../ports/c");
    println!("cargo::rerun-if-changed=../../supervisor/c");
}
