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

        fn dies_after_a_rejection_that_it_takes_and_has_a_name_longer_than_a_narrow_screen() {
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

/// Shows a page on a narrow screen and a wide one, and writes out its document and what is wrong
/// with its layout. The page is in frames, since it allows no script of its own.
const VIEWER: &str = r#"<!DOCTYPE html><meta charset="utf-8"><body><script>
const faults = [];
function look(frame) {
  const page = frame.contentDocument, fault = (what) => faults.push(`at ${frame.width}: ${what}`);
  const cause = page.querySelector(".finding");
  if (cause?.getBoundingClientRect().bottom > frame.height) fault("the cause is off the screen");
  page.querySelectorAll("details").forEach((it) => (it.open = true));
  for (const box of page.querySelectorAll("html, header, .card"))
    if (box.scrollWidth > box.clientWidth) fault(`${box.textContent.slice(0, 99)} overflows`);
  const texts = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
  while (texts.nextNode())
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/\w+/g)) {
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      const lines = new Set([...range.getClientRects()].map((it) => it.top));
      if (lines.size > 1 && !/^[0-9a-f]{40,}$/.test(word)) fault(`${word} is broken`);
    }
  return page.documentElement.outerHTML;
}
const frames = [390, 1400].map((width) => document.body.appendChild(
  Object.assign(document.createElement("iframe"), { width, height: 800, srcdoc: PAGE })));
onload = () => (document.body.textContent = JSON.stringify([frames.map(look)[0], faults]));
</script>"#;

/// The document that Chromium makes of a page whose layout is sound, or the file itself where there
/// is no Chromium.
fn load(file: &Path) -> String {
    let page = fs::read_to_string(file).unwrap();
    let Ok(chromium) = which::which("chromium") else {
        skip("there is no chromium, so no browser read the page");
        return page;
    };
    let profile = tempfile::tempdir().unwrap();
    let viewer = profile.path().join("viewer.html");
    let page = serde_json::to_string(&page).unwrap().replace('<', r"\u003c");
    fs::write(&viewer, VIEWER.replace("PAGE", &page)).unwrap();
    let mut command = Command::new(chromium);
    // Its sandbox does not start as root, or in most containers.
    command.args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]);
    command.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    command.arg(format!("--user-data-dir={}", profile.path().display()));
    let run = Outcome::of(command.arg(viewer));
    let (page, faults): (String, Vec<String>) =
        serde_json::from_str(&text(&run.stdout)).unwrap_or_else(|_| panic!("{run}"));
    assert_eq!(faults, [""; 0]);
    assert!(page.contains("</footer>"), "{page}");
    page
}

/// What a reader sees of some HTML.
fn text(html: &str) -> String {
    let inline = Regex::new(r"</?(wbr|span|code|b|i|a|strong)\b[^>]*>").unwrap();
    let html = inline.replace_all(html, "").replace("&nbsp;", " ");
    let plain = Regex::new("<[^>]*>").unwrap().replace_all(&html, " ");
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

/// The rows of a failure's timeline.
fn timeline(failure: &str) -> Vec<String> {
    texts(elements(failure, r#"details class="history""#)[0], "tr").split_off(1)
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

    let place = project.place("CarPark.sysml", "guarantee saysWhenFull");
    let cause = format!(
        "cars::violates street_sign broke its contract CEP_Post street_sign hp=8 slot=1 \
         saysWhenFull does not hold · {place} guarantee saysWhenFull: \
         (shown == CarPark::Message.Full) == (vacancies == 0 [i32]); \
         hp.slot Thread Inputs State Outputs 8.1 street_sign vacancies 1 shown Full"
    );
    assert!(text(violates).starts_with(&cause), "{}", text(violates));
    let rows = timeline(violates);
    assert_eq!(rows.len(), 12);
    assert_eq!(rows[10], "8.0 gate_counter arrival event departure – cars 8 → 9 vacancies 1");
    assert!(text(violates).contains("The test went on for 4 more slots."));

    let rows = timeline(shrinks);
    assert!(text(shrinks).starts_with("cars::shrinks Minimal failing input: 2"));
    assert_eq!(rows.len(), 6, "one frame before the property, and two in its simplest case");
    assert_eq!(rows[4], "2.0 gate_counter arrival event departure – cars 1 → 2 vacancies 8");
    assert!(
        texts(crashes, r#"p class="finding bad""#)[0].contains("assertion failed"),
        "{crashes}"
    );
    assert_eq!(timeline(crashes), ["0.0 gate_counter arrival – departure event cars 7 unfinished"]);
    assert_eq!(timeline(dies), ["1.0 gate_counter arrival – departure – cars 3 vacancies 7"]);
    let cause = texts(dies, r#"p class="finding bad""#).concat();
    assert!(cause.ends_with("explicit panic"), "the rejection is not the cause: {dies}");

    let drawing = elements(&page, r#"svg class="(any|wide)""#)[0];
    assert_eq!(texts(drawing, "title"), ["gate_counter.vacancies → street_sign.vacancies"]);
    assert_eq!(texts(drawing, r#"g class="node bad""#).len(), 2);
    let source = |tone| texts(&page, &format!(r#"tr id="f0-\d+" class="{tone}""#)).join(" ");
    assert!(source("good").contains(MARKUP));
    assert!(source("bad").contains("guarantee saysWhenFull: "), "{}", source("bad"));
    assert!(source("weak").contains("case leaving: "), "{}", source("weak"));
}

#[test]
fn a_merge_shows_each_failure_and_the_evidence_for_each_clause() {
    let project = Project::copy(&checkout().join("examples/starter"));
    project.edit("sign.c", "vacancies > 0", "vacancies > 1");
    let branch = "if change < 0 { log::info!(\"a car leaves\"); }";
    project.edit("counter.rs", "self.cars = (", &format!("{branch}\nself.cars = ("));
    project.edit("tests.rs", "fn an_arrival", "#[verifies(\"entering\")] fn an_arrival");
    project.edit("CarPark.sysml", "A full car park", MARKUP);
    for (file, args, status) in [
        ("tests.json", "test --target host --coverage an_arrival", 0),
        ("search.json", "fuzz --target host --seed 7 --no-confirm", 1),
        ("proof.json", "prove", 1),
    ] {
        let run =
            Outcome::of(project.command(&[]).args(args.split(' ')).arg("--message-format=json"));
        assert_eq!(run.status, Some(status), "{run}");
        project.write(file, run.stdout);
    }
    let merge = ["merge", "tests.json", "search.json", "proof.json", "--report", "page.html"];
    project.run(&merge).ends(1, "FAILED: search.json");
    let page = load(&project.file("page.html"));
    assert!(!Regex::new("<(script|img|link)").unwrap().is_match(&page), "{page}");
    let section = |id| elements(&page, &format!(r#"section id="{id}""#))[0];
    let row = |id, start| {
        let rows = texts(section(id), "tr");
        let row = rows.iter().find(|row| row.starts_with(start));
        row.unwrap_or_else(|| panic!("no {start} in {rows:#?}")).clone()
    };

    let [found, refuted] = &texts(section("failures"), "article")[..] else { panic!("{page}") };
    assert!(found.starts_with("Found by the search with --seed 7 street_sign broke"), "{found}");
    assert!(found.contains("fn found_by_seed_7() {"), "{found}");
    assert!(refuted.starts_with("street_sign Refuted: "), "{refuted}");
    assert!(refuted.contains("guarantee saysWhenFull: (shown =="), "{refuted}");
    assert!(refuted.contains("vacancies = 1"), "{refuted}");
    assert_eq!(texts(section("system"), r#"g class="node bad""#), ["street_sign C, periodic"]);
    assert!(row("parts", "passed").contains("tests.json 1 of 1 "));
    assert!(row("parts", "failed proof").contains("proof.json"));

    let test = "car_park::an_arrival_takes_a_space";
    let entering = row("clauses", "case entering");
    assert!(entering.contains(&format!("{MARKUP} turns a car away. tested fuzzed assumed")));
    assert!(entering.ends_with(&format!("Claimed by {test} Exercised by 1 test {test}")));
    let leaving = row("clauses", "case leaving");
    assert!(!leaving.contains("tested") && leaving.ends_with("No test claims it"), "{leaving}");
    assert!(row("clauses", "guarantee saysWhenFull").contains("broken tested fuzzed unproved"));
    assert!(row("tests", "passed").contains(&format!("{test} Claims entering")));

    assert!(row("code", "src/counter.rs").ends_with("1 of 2 branches"), "{}", section("code"));
    let half_taken = texts(section("sources"), r#"tr id="f\d+-\d+" class="weak""#);
    assert!(half_taken.contains(&format!("29 1 [0, 1] {branch}")), "{half_taken:#?}");

    assert!(text(section("threads")).contains("they mean nothing"));
    let report: serde_json::Value =
        serde_json::from_slice(&fs::read(project.file("tests.json")).unwrap()).unwrap();
    let provenance = &report["provenance"];
    let mut inputs = provenance["inputs"].as_array().unwrap().iter();
    let hash = inputs.find(|it| it["file"] == "src/sign.c").unwrap()["sha256"].as_str().unwrap();
    assert_eq!(row("provenance", "code src/sign.c"), format!("code src/sign.c {hash}"));
    assert!(text(section("provenance")).contains(provenance["tools"]["rustc"].as_str().unwrap()));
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
