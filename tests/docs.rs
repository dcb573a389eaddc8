//! The manual's links lead somewhere, and its flags are those of the commands.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::support::{Project, checkout};

/// The programs, beside Hyperstep's, whose flags the manual may show.
const OTHERS: [&str; 12] = [
    "cargo",
    "rustup",
    "rustc",
    "genhtml",
    "git",
    "jq",
    "verus",
    "gcov",
    "make",
    "microkit",
    "apt-get",
    "qemu-system-aarch64",
];

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["", "docs", "examples/infusion", "examples/turnstile"];
    let files = folders.iter().flat_map(|folder| fs::read_dir(checkout().join(folder)).unwrap());
    let files = files.map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|end| end == "md"));
    pages.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// The anchors that GitHub gives a page's headings.
fn anchors(file: &Path) -> Vec<String> {
    let (text, mut anchors, mut heading) = (fs::read_to_string(file).unwrap(), Vec::new(), None);
    for event in events(&text) {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.push_str(&words),
            (Event::End(TagEnd::Heading(_)), _) => anchors.extend(heading.take()),
            _ => {}
        }
    }
    let is_dropped = |next: char| !next.is_alphanumeric() && !"-_".contains(next);
    anchors.iter().map(|it| it.to_lowercase().replace(' ', "-").replace(is_dropped, "")).collect()
}

#[test]
fn each_link_leads_somewhere_and_the_readme_leads_to_each_page() {
    let (mut broken, mut listed) = (Vec::new(), BTreeSet::new());
    for (file, text) in pages() {
        for event in events(&text) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (path, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            if !is_there && !path.starts_with("https://") {
                broken.push(format!("{}: {dest_url}", file.display()));
            }
            listed.extend((file == checkout().join("README.md")).then_some(target));
        }
    }
    let manual =
        pages().into_iter().map(|it| it.0).filter(|it| it.starts_with(checkout().join("docs")));
    let unlisted = manual.filter(|page| !listed.contains(page));
    broken.extend(unlisted.map(|page| format!("the README lacks {}", page.display())));
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

fn flags(text: &str) -> BTreeSet<String> {
    let flag = Regex::new(r"(?:^|[\s\[(|])(--[a-z][a-z0-9-]*)").unwrap();
    flag.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The flags in a text's code, but for those in the commands of other programs.
fn shown_flags(text: &str) -> BTreeSet<String> {
    let (mut code, mut is_in_block) = (String::new(), false);
    for event in events(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Code(span) => code += &format!("{span}\n"),
            Event::Text(lines) if is_in_block => code += &lines,
            _ => {}
        }
    }
    let is_ours = |line: &&str| !line.split(' ').any(|word| OTHERS.contains(&word));
    // HAMR's own flag stands by itself.
    let code = code.replace("--scheduling UserLand", "");
    code.replace("\\\n", " ").lines().filter(is_ours).flat_map(flags).collect()
}

#[test]
fn each_flag_in_the_manual_exists_and_each_commands_flags_are_in_its_reference() {
    let help = |args: &[&str]| Project::empty().run(&[args, &["--help"]].concat()).stdout;
    let overview = help(&[]);
    let list = overview.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let commands = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(commands.filter(|&name| !["", "help"].contains(&name)));
    assert!(commands.contains(&"merge"), "{overview}");

    let reference = fs::read_to_string(checkout().join("docs/commands.md")).unwrap();
    let (mut real, mut faults) = (flags(&overview), Vec::new());
    for command in commands {
        real.extend(flags(&help(&[command])));
        if !reference.contains(&format!("hyperstep {command}")) {
            faults.push(format!("commands.md lacks hyperstep {command}"));
        }
    }
    faults.extend(
        real.difference(&shown_flags(&reference)).map(|it| format!("commands.md lacks {it}")),
    );
    for (file, text) in pages() {
        let unknown = &shown_flags(&text) - &real;
        faults.extend(unknown.iter().map(|flag| format!("{}: there is no {flag}", file.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
