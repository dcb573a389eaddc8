//! What threads bring with them: other crates, more C, and names of their own.

use std::fs;

use crate::support::{Outcome, Project, emulated_target};

const TREE: &str = "hamr/microkit_mcs";

fn add_crate(project: &Project, name: &str, more: &str, source: &str) {
    let manifest =
        format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{more}");
    project.write(format!("{TREE}/crates/{name}/Cargo.toml"), manifest);
    project.write(format!("{TREE}/crates/{name}/src/lib.rs"), format!("#![no_std]\n{source}"));
}

/// The sensor's limit of 300 comes from three crates, and the example's tests hold it to that.
fn spread_the_sensor_over_crates(project: &Project) {
    let source = "#![crate_name = \"plain\"]\n#[cfg(feature = \"std\")]\nextern crate std;\n\
                  pub const fn part(_: data::Pump::Line) -> i32 { 200 }";
    let more = "[dependencies]\ndata.path = '../data'\n[features]\ndefault = ['std']\nstd = []";
    add_crate(project, "plain", more, source);
    add_crate(project, "scripted", "", "pub const PART: i32 = env!(\"PART\").len() as i32;");
    let script = r#"fn main() {
        let part = std::fs::read_to_string("part.txt").unwrap();
        println!("cargo::rustc-env=PART={part}")
    }"#;
    project.write(format!("{TREE}/crates/scripted/part.txt"), "x".repeat(90));
    project.write(format!("{TREE}/crates/scripted/build.rs"), script);
    add_crate(project, "replacement", "", "pub const PART: i32 = 10;");

    let dependencies = "sel4 = { git = 'https://example.invalid/sel4', optional = true }
        plain = { path = '../plain', default-features = false }
        replacement = { git = 'https://example.invalid/replaced' }
        [target.'cfg(all())'.dependencies]
        scripted.path = '../scripted'
        [features]
        sel4 = ['dep:sel4']";
    project.edit("iv_sensor/Cargo.toml", r#"log = "0.4""#, dependencies);
    let limit = "#[cfg(feature = \"sel4\")] const PRESSURE_LIMIT: i32 = \
                 plain::part(Line::Clear) + scripted::PART + replacement::PART;";
    project.edit("iv_sensor_app.rs", "const PRESSURE_LIMIT: i32 = 300;", limit);
}

/// The display has another name in its code, and takes a constant from the tree's `aux_code`.
fn rename_the_display_and_give_it_aux_code(project: &Project) {
    let old = project.file("ui_display_user.c");
    let source = fs::read_to_string(&old).unwrap().replace("ui_display", "front");
    let source = source.replace("#define MAX_BARS 4", "#include <bars.h>\n#define MAX_BARS most()");
    fs::remove_file(old).unwrap();
    for (file, text) in [
        ("components/front/src/front_user.c", source.as_str()),
        ("components/front/include/front.h", "#error HAMR's own header"),
        ("aux_code/bars/bars.h", "int most(void);"),
        ("aux_code/bars/bars.c", "int most(void) { return 4; }"),
        ("aux_code/bars/unlisted.c", "#error not in system.mk"),
        (
            "system.mk",
            "CFLAGS += -I$(TOP_DIR)/aux_code/bars\nb.o: $(TOP_DIR)/aux_code/bars/bars.c\n",
        ),
    ] {
        project.write(format!("{TREE}/{file}"), text);
    }
}

#[test]
fn the_example_passes_with_its_code_spread_out_and_renamed() {
    let project = Project::example();
    spread_the_sensor_over_crates(&project);
    rename_the_display_and_give_it_aux_code(&project);
    let manifest = format!(
        "version = 1\nthreads.ui_display.name = 'front'\n\
         dependencies.replacement.path = '{TREE}/crates/replacement'"
    );
    project.write("hyperstep.toml", manifest);
    project.test(emulated_target(), &[]).ends(0, "OK: 15 of 15 tests passed");

    project.write(project.file("part.txt"), "x".repeat(89));
    project.test(emulated_target(), &[]).ends(1, "FAILED: ").says("VIOLATION CEP_Post iv_sensor");
}

#[test]
fn a_variable_or_a_header_that_hides_another_is_an_input() {
    let project = Project::example();
    let limit = r#"= if option_env!("LOW").is_some() { 299 } else { 300 };"#;
    project.edit("iv_sensor_app.rs", "= 300;", limit);
    // It also uses a name that Microkit's tool looks for.
    let bars = "#include \"bars.h\"\n#define MAX_BARS (4 * (microkit_name[0] == 'u') / PARTS)";
    project.edit("ui_display_user.c", "#define MAX_BARS 4", bars);
    project.write(format!("{TREE}/components/ui_display/include/bars.h"), "#define PARTS 1");
    let test = || project.command(&["test", "--target", emulated_target()]);
    Outcome::of(&mut test()).ends(0, "OK: 15 of 15 tests passed");

    Outcome::of(test().env("LOW", "1")).ends(1, "FAILED: ").says("VIOLATION CEP_Post iv_sensor");
    let header = "static volatile int PARTS;";
    project.write(format!("{TREE}/components/ui_display/src/bars.h"), header);
    Outcome::of(&mut test()).ends(1, "FAILED: ").says("attempt to divide by zero");
}

#[test]
fn a_thread_prints_and_logs_through_the_crates_of_sel4() {
    let project = Project::example();
    let dependencies = "log = '0.4'
        sel4 = { git = 'https://example.invalid/sel4', features = ['single-threaded'], optional = true }
        sel4-logging = { git = 'https://example.invalid/sel4', optional = true }
        [features]
        sel4 = ['dep:sel4', 'dep:sel4-logging']";
    project.edit("iv_sensor/Cargo.toml", r#"log = "0.4""#, dependencies);
    let code = r#"
        use sel4_logging::{LevelFilter, Logger, LoggerBuilder};
        static LOGGER: Logger = LoggerBuilder::const_default()
            .level_filter(LevelFilter::Info)
            .fmt(|record, f| write!(f, "<{}>", record.args()))
            .write(|text| sel4::debug_print!("{text}"))
            .build();
        #[cfg(feature = "sel4")]
        fn greet() {
            sel4::debug_println!("printed {}", 7);
            LOGGER.set().unwrap();
            assert!(LOGGER.set().is_err());
            log::debug!("dropped");
            log::info!("logged");
        }
        const PRESSURE_LIMIT"#;
    project.edit("iv_sensor_app.rs", "const PRESSURE_LIMIT", code);
    project.edit("iv_sensor_app.rs", "pub fn new() -> Self {", "pub fn new() -> Self { greet();");
    (project.test(emulated_target(), &["--no-capture"]).ends(0, "OK: 15 of 15 tests passed"))
        .says("iv_sensor: printed 7\nLOG  | iv_sensor: <logged>\n");
}

#[test]
fn a_threads_own_build_script_is_refused_by_name() {
    let project = Project::example();
    project.write(format!("{TREE}/crates/iv_sensor/build.rs"), "fn main() {}");
    let verdict = "FAILED: the crate hamr/microkit_mcs/crates/iv_sensor has a build script";
    project.test("host", &[]).ends(2, verdict);
}
