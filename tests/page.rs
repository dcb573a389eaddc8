//! The HTML page, as a real browser reads it.

use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::support::{Outcome, Project, checkout, emulated_target, skip};

const MARKUP: &str = "</pre><script>document.body.remove()</script><img src=x> &amp; <!--";

const TESTS: &str = r#"
use crate::system_tests::{api, harness::run_property, inspect, observe};

fn arrive(cars: i32) {
    for _ in 0..cars {
        inspect::put_gate_counter_arrival(0);
        api::hstep(1);
    }
}

crate::system_tests! {
    suite cars {
        fn violates() {
            arrive(9);
            api::hstep(2);
        }

        fn shrinks() {
            api::hstep(1);
            run_property(32, || 0..8, |cars: i32| {
                arrive(cars);
                proptest::prop_assert!(cars < 2);
                Ok(())
            });
            api::hstep(3);
        }

        fn crashes() {
            inspect::put_gate_counter_sv_cars(7);
            inspect::put_gate_counter_departure(0);
            api::hstep(1);
        }

        fn dies_after_a_rejection_that_it_takes() {
            inspect::put_gate_counter_sv_cars(11);
            api::hstep(1);
            observe::take();
            inspect::put_gate_counter_sv_cars(3);
            api::sstep(1);
            panic!();
        }

        fn passes() {
            arrive(1);
        }
    }
}
"#;

/// The document that Chromium makes of a file, or the file itself where there is no Chromium.
fn load(file: &Path) -> String {
    let Ok(chromium) = which::which("chromium") else {
        skip("there is no chromium, so no browser read the page");
        return fs::read_to_string(file).unwrap();
    };
    let profile = tempfile::tempdir().unwrap();
    let mut command = Command::new(chromium);
    // Its sandbox does not start as root, or in most containers.
    command.args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]);
    command.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    let run =
        Outcome::of(command.arg(format!("--user-data-dir={}", profile.path().display())).arg(file));
    assert!(run.stdout.contains("</footer>"), "{run}");
    run.stdout
}

/// What a reader sees of some HTML.
fn text(html: &str) -> String {
    let plain = Regex::new("<[^>]*>").unwrap().replace_all(html, " ");
    let document = format!("<text>{plain}</text>");
    let document = roxmltree::Document::parse(&document).unwrap();
    Vec::from_iter(document.root_element().text().unwrap_or("").split_whitespace()).join(" ")
}

/// Each element that starts with `<{start}`. They must not nest.
fn elements<'a>(html: &'a str, start: &str) -> Vec<&'a str> {
    let tag = start.split(' ').next().unwrap();
    let pattern = Regex::new(&format!(r"(?s)<{start}[ >].*?</{tag}>")).unwrap();
    pattern.find_iter(html).map(|found| found.as_str()).collect()
}

fn texts(html: &str, start: &str) -> Vec<String> {
    elements(html, start).into_iter().map(text).collect()
}

#[test]
fn it_shows_how_each_test_came_to_fail() {
    let project = Project::copy(&checkout().join("examples/starter"));
    project.write("tests.rs", TESTS);
    project.edit("sign.c", "vacancies > 0", "vacancies > 1");
    let trap = format!("log::info!({MARKUP:?}); assert!(self.cars + change != 6 || change > 0);");
    project.edit("counter.rs", "self.cars = (", &format!("{trap} self.cars = ("));
    project.edit("CarPark.sysml", "A full car park", MARKUP);
    project.test(emulated_target(), &["--report", "page.html"]).ends(1, "FAILED: 4 of 5");
    let page = load(&project.file("page.html"));

    assert_eq!(texts(&page, "h1"), ["Failed"]);
    assert!(!Regex::new("<(script|img|link)").unwrap().is_match(&page), "{page}");
    let [violates, shrinks, crashes, dies] = elements(&page, "article")[..] else {
        panic!("{page}")
    };
    assert!(text(violates).contains(&format!("LOG | gate_counter: INFO {MARKUP}")), "{violates}");

    let rows = texts(violates, "tr");
    let place = project.place("CarPark.sysml", "guarantee saysWhenFull");
    assert_eq!(rows.len(), 1 + 12 + 1);
    assert_eq!(rows[11], "8.0 gate_counter arrival event departure – cars 8 → 9 vacancies 1");
    assert_eq!(
        texts(violates, r#"tr class="broken[a-z ]*""#),
        [
            "8.1 street_sign vacancies 1 shown Full".to_owned(),
            format!(
                "CEP_Post street_sign hp=8 slot=1 saysWhenFull does not hold · {place} guarantee \
                 saysWhenFull: (shown == CarPark::Message.Full) == (vacancies == 0 [i32]);"
            )
        ]
    );
    assert!(text(violates).contains("The test went on for 4 more slots."));

    let rows = texts(shrinks, "tr");
    assert!(text(shrinks).contains("minimal failing input: 2"));
    assert_eq!(rows.len(), 1 + 6, "one frame before the property, and two in its simplest case");
    assert_eq!(rows[5], "2.0 gate_counter arrival event departure – cars 1 → 2 vacancies 8");
    assert_eq!(
        texts(crashes, "tr")[1..],
        ["0.0 gate_counter arrival – departure event cars 7 unfinished"]
    );
    assert_eq!(
        texts(dies, "tr")[1..],
        ["1.0 gate_counter arrival – departure – cars 3 vacancies 7"]
    );

    assert_eq!(texts(&page, "path class=\"wire\"").len(), 1);
    assert_eq!(texts(&page, "title")[1], "gate_counter.vacancies → street_sign.vacancies");
    let source = |grade| texts(&page, &format!(r#"tr id="f0-\d+" class="{grade}""#)).join(" ");
    assert!(source("exercised").contains(MARKUP));
    assert!(source("broken").contains("guarantee saysWhenFull: "), "{}", source("broken"));
    assert!(source("vacuous").contains("case leaving: "), "{}", source("vacuous"));
}

#[test]
fn no_run_leaves_an_earlier_pass_or_replaces_another_file() {
    let project = Project::empty();
    let pass = "TEST | LIST  a::b\nTEST | BEGIN a::b\nTEST | PASS  a::b\n";
    project.write("cut.log", pass);
    project.write("whole.log", format!("{pass}TEST | DONE  matched=1 passed=1 failed=0 init=ok\n"));
    let heading = |args: &[&str], status| {
        let run = project.run(&[args, &["--report", "page.html"]].concat());
        assert_eq!(run.status, Some(status), "{run}");
        texts(&fs::read_to_string(project.file("page.html")).unwrap(), "h1").concat()
    };
    for (args, status, verdict) in [
        (&["verdict", "cut.log"][..], 3, "Failed: not to be trusted"),
        (&["test"], 2, "Failed: nothing ran"),
        (&["test", "--no-such-flag"], 2, "Failed: nothing ran"),
        (&["verdict", "whole.log", "--junit", "cut.log"], 2, "Failed: nothing ran"),
    ] {
        assert_eq!(heading(&["verdict", "whole.log"], 0), "Passed");
        assert_eq!(heading(args, status), verdict, "{args:?}");
    }
    (project.run(&["verdict", "whole.log", "--report", "cut.log"]))
        .ends(2, "FAILED: cut.log is not a page of Hyperstep's");
    assert_eq!(fs::read_to_string(project.file("cut.log")).unwrap(), pass);
}
