//! XML as a tree of elements that can be changed, and that remember their lines.

use std::fmt::{Display, Write};

use hyperstep_image::shipped::Description;
use miette::{Report, Result, miette};
use quick_xml::escape::escape;

/// More levels than Microkit's 63 domains could make.
const MAX_DEPTH: usize = 70;
/// Far more than any system has.
const MAX_NODES: u32 = 100_000;

/// Where something is written.
#[derive(Clone, Default)]
pub struct Place {
    /// The file, as it is shown to the user. It is empty for an element that Hyperstep made.
    pub file: String,
    pub line: usize,
}

impl Place {
    /// An error that starts with the file and the line.
    pub fn error(&self, message: impl Display) -> Report {
        miette!("{self}: {message}")
    }

    /// The same, with what to do.
    pub fn advise(&self, message: impl Display, help: impl Display) -> Report {
        miette!(help = help.to_string(), "{self}: {message}")
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub place: Place,
}

impl Element {
    pub fn new(name: &str) -> Self {
        let (attributes, children, place) = Default::default();
        Self { name: name.to_owned(), attributes, children, place }
    }

    /// Parses the text of the file with this name.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
        let place = |line| Place { file: file.to_owned(), line };
        let options = roxmltree::ParsingOptions { nodes_limit: MAX_NODES, ..Default::default() };
        // The parser takes a frame of the stack for each level.
        let parse = || roxmltree::Document::parse_with_options(text, options);
        let document = stacker::grow(256 << 20, parse).map_err(|error| {
            let line = match error {
                roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                    text.trim_end().lines().count()
                }
                _ => error.pos().row as usize,
            };
            place(line.max(1)).error(format_args!("this is not well-formed XML: {error}"))
        })?;
        Self::of(
            document.root_element(),
            &|at| place(1 + line_ends.partition_point(|&end| end < at)),
            0,
        )
    }

    fn of(node: roxmltree::Node, place_at: &dyn Fn(usize) -> Place, depth: usize) -> Result<Self> {
        let (name, place) = (node.tag_name().name().to_owned(), place_at(node.range().start));
        let is_text = |child: &roxmltree::Node| {
            child.is_text() && child.text().is_some_and(|it| !it.trim().is_empty())
        };
        if depth == MAX_DEPTH {
            return Err(place.error("elements are nested too deeply"));
        } else if depth == 0 && node.children().any(|child| is_text(&child)) {
            return Err(place.error(format_args!("`{name}` holds text, which Microkit refuses")));
        }
        let attributes = node.attributes().map(|it| (it.name().to_owned(), it.value().to_owned()));
        let children = node.children().filter(roxmltree::Node::is_element);
        let children = children.map(|child| Self::of(child, place_at, depth + 1));
        Ok(Self {
            name,
            attributes: attributes.collect(),
            children: children.collect::<Result<_>>()?,
            place,
        })
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| &**value)
    }

    /// Its children with this name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Itself, with an attribute set.
    pub fn with(mut self, attribute: &str, value: impl Display) -> Self {
        match self.attributes.iter_mut().find(|(name, _)| name == attribute) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((attribute.to_owned(), value.to_string())),
        }
        self
    }

    /// Itself, with none of these attributes.
    pub fn without(mut self, attributes: &[&str]) -> Self {
        self.attributes.retain(|(name, _)| !attributes.contains(&&**name));
        self
    }

    /// Itself, with further children.
    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// Its text, for Microkit's tool.
    pub fn description(&self) -> Description {
        let shown = |place: &Place| (!place.file.is_empty()).then(|| place.to_string());
        self.lines().into_iter().map(|(line, place)| (line, shown(place))).collect()
    }

    /// Its lines of text, each with the place of the element that it is part of.
    fn lines(&self) -> Vec<(String, &Place)> {
        let mut tag = format!("<{}", self.name);
        for (name, value) in &self.attributes {
            // A parser turns a bare line break or tab in a value into a space.
            let value =
                escape(value).replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;");
            _ = write!(tag, " {name}=\"{value}\"");
        }
        if self.children.is_empty() {
            return vec![(tag + " />", &self.place)];
        }
        let inner = self
            .children
            .iter()
            .flat_map(Self::lines)
            .map(|(line, place)| (format!("  {line}"), place));
        let end = (format!("</{}>", self.name), &self.place);
        [(tag + ">", &self.place)].into_iter().chain(inner).chain([end]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_value_is_read_back_as_it_was_written() {
        let value = "\"/><map mr='x' & \n\t\r é";
        let element = Element::new("a").holding([Element::new("b").with("name", value)]);
        let text = String::from_iter(element.lines().into_iter().map(|(line, _)| line + "\n"));
        let read = Element::parse("f", &text).unwrap();
        assert_eq!((read.children.len(), read.children[0].get("name")), (1, Some(value)));
        assert_eq!(read.children[0].place.to_string(), "f:2");
    }

    #[test]
    fn deep_nesting_is_refused() {
        for depth in [100, 1_000_000] {
            let text = "<a>".repeat(depth) + &"</a>".repeat(depth);
            assert!(
                Element::parse("f", &text).is_err_and(|it| it.to_string().starts_with("f:1: "))
            );
        }
    }
}
