//! From `sysmlv2-syntax`'s lossless tree to [`Element`]s.
//!
//! That parser is forgiving: after a declaration's name it takes almost any tokens with no error,
//! even a whole second declaration where a `;` is missing. So every child of a node is accounted
//! for here, and one that is not understood becomes a fault.

use hyperstep_text::nearest;
use sysml_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, TextRange};

use super::cst::{self, children, excerpt, name, name_path, span_of, tokens};
use super::{Element, Flow, Id, Import, Kind, Tree, Value};
use crate::error::Fault;
use crate::limits::MAX_NESTING;
use crate::source::{NamePath, Source, Span};
use crate::{gumbo, library};

/// Parses every file, or gives their syntax errors.
pub(crate) fn parse(sources: &[Source]) -> Result<Tree, Vec<Fault>> {
    let mut tree = Tree { elements: vec![Element::default()] };
    let mut errors = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        Lowering { file, text: source.text(), tree: &mut tree, errors: &mut errors }.file();
    }
    if errors.is_empty() { Ok(tree) } else { Err(errors) }
}

struct Lowering<'a> {
    file: usize,
    text: &'a str,
    tree: &'a mut Tree,
    errors: &'a mut Vec<Fault>,
}

impl Lowering<'_> {
    fn file(&mut self) {
        // A `//` comment ends only at a line feed, so here it would hide the lines that follow.
        let mut returns = self.text.match_indices('\r').map(|(at, _)| at);
        let is_lone =
            |&at: &usize| !matches!(self.text.as_bytes().get(at + 1), None | Some(b'\r' | b'\n'));
        if let Some(at) = returns.find(is_lone) {
            let span = Span::new(self.file, at..at + 1);
            let help = "end lines with LF or CR LF";
            return self.errors.push(Fault::new(
                span,
                "a line ends in a lone carriage return",
                help,
            ));
        }

        let parse = cst::parse(self.text);
        let root = parse.syntax();
        let (copies, own): (Vec<_>, Vec<_>) = root.children().partition(is_library_package);
        let is_copied = |at: TextRange| {
            let before = copies.partition_point(|copy| copy.text_range().start() <= at.start());
            copies[..before].last().is_some_and(|copy| copy.text_range().contains_range(at))
        };
        // The errors after a file's first syntax error are mostly caused by it.
        let errors = parse.errors().iter().filter(|error| !is_copied(error.range));
        if let Some(error) = errors.min_by_key(|error| error.range.start()) {
            return self.errors.push(cst::syntax_error(self.file, self.text, error));
        }
        for copy in &copies {
            self.refuse_blocks_in(copy, Id::TOP, "the AADL library");
        }
        self.refuse_swallowed_blocks(&root);
        for node in &own {
            self.member(node, Id::TOP, 0);
        }
    }

    fn member(&mut self, node: &SyntaxNode, parent: Id, depth: usize) {
        match node.kind() {
            K::DOCUMENTATION | K::COMMENT_ELEM => self.comment(node, parent),
            K::REP => self.representation(node, parent),
            _ if self.refuse_missing_semicolon(node) => {}
            K::IMPORT => self.import(node, parent),
            _ if depth == MAX_NESTING => self.errors.push(Fault::limit(
                self.head(node),
                "declarations are nested too deeply",
                MAX_NESTING,
                "move the inner ones out",
            )),
            _ => match kind_of(node) {
                Some(kind) => self.element(node, kind, parent, depth),
                None => self.foreign(node, parent),
            },
        }
    }

    fn element(&mut self, node: &SyntaxNode, kind: Kind, parent: Id, depth: usize) {
        let id = Id(self.tree.elements.len());
        let mut element =
            Element { kind, span: self.head(node), parent: Some(parent), ..Element::default() };
        let mut parts = children(node).filter(|part| part.kind() != K::BODY);
        while let Some(part) = parts.next() {
            if self.declare(&mut element, &part, &mut parts).is_none() {
                let span = self.span(part.text_range());
                let message =
                    format!("`{}` is not supported in this declaration", excerpt(self.text, span));
                element.faults.push(Fault::new(span, message, "remove it"));
                break;
            }
        }
        self.tree.elements.push(element);
        self.tree.elements[parent.0].members.push(id);
        if matches!(kind, Kind::ForeignDefinition | Kind::Alias) {
            return self.refuse_blocks_in(node, parent, "this kind of definition");
        }
        for body in node.children().filter(|child| child.kind() == K::BODY) {
            for member in body.children() {
                self.member(&member, id, depth + 1);
            }
        }
    }

    /// Records one piece of a declaration, or gives `None` if it is not understood.
    fn declare(
        &self,
        element: &mut Element,
        part: &SyntaxElement,
        rest: &mut impl Iterator<Item = SyntaxElement>,
    ) -> Option<()> {
        let span = self.span(part.text_range());
        let path = |part: SyntaxElement| name_path(self.file, part.as_node()?);
        let paths = || -> Option<Vec<_>> {
            part.as_node()?.children().map(|node| name_path(self.file, &node)).collect()
        };
        let only_path = || <[_; 1]>::try_from(paths()?).ok().map(|[path]| path);
        let is_usage =
            !matches!(element.kind, Kind::Package | Kind::Definition | Kind::Enumeration);
        match part.kind() {
            K::TYPING | K::REDEFINITION | K::VALUE if !is_usage => None,
            K::NAME => set(&mut element.name, path(part.clone())?.last),
            K::ABSTRACT_KW => {
                element.is_abstract = true;
                Some(())
            }
            K::IN_KW => set(&mut element.direction, (Flow::In, span)),
            K::OUT_KW => set(&mut element.direction, (Flow::Out, span)),
            K::INOUT_KW => set(&mut element.direction, (Flow::InOut, span)),
            K::TYPING => set(&mut element.typing, only_path()?),
            K::FOR_KW if element.kind == Kind::Alias => {
                set(&mut element.typing, path(rest.next()?)?)
            }
            K::SUBSETTING if element.kind == Kind::Definition => {
                element.bases.extend(paths()?);
                Some(())
            }
            K::SUBSETTING if element.kind == Kind::Plain => {
                element.only_subsets = true;
                let name = only_path()?.simple().filter(|name| name.text == "type")?.clone();
                set(&mut element.redefines, name)
            }
            // `:>> a.b` reaches into another feature, which a plain name would not.
            K::REDEFINITION if !self.text[span.range()].contains('.') => {
                set(&mut element.redefines, only_path()?.last)
            }
            K::VALUE => {
                set(&mut element.value, Value::lower(self.file, &part.as_node()?.first_child()?))
            }
            K::CONNECT_KW | K::ALLOCATE_KW
                if matches!(element.kind, Kind::Connection | Kind::Allocation) =>
            {
                let from = path(rest.next()?)?;
                rest.next().filter(|to| to.kind() == K::TO_KW)?;
                set(&mut element.ends, [from, path(rest.next()?)?])
            }
            K::MULTIPLICITY => {
                let pieces = children(part.as_node()?).map(|piece| piece.to_string());
                pieces.eq(["[", "1", "]"]).then_some(())
            }
            K::SHORT_NAME
            | K::PREFIX_METADATA
            | K::DEF_KW
            | K::PACKAGE_KW
            | K::LIBRARY_KW
            | K::ALIAS_KW => Some(()),
            kind => (kind.is_visibility_kw() || kind.is_def_kind_kw()).then_some(()),
        }
    }

    /// A usage or a statement that has no meaning here.
    fn foreign(&mut self, node: &SyntaxNode, parent: Id) {
        let is_annotation = matches!(node.kind(), K::METADATA_ANNOTATION | K::DEPENDENCY)
            || children(node).any(|part| {
                matches!(part.kind(), K::METADATA_KW | K::REQUIREMENT_KW | K::SATISFY_KW)
            });
        if is_annotation || self.tree[parent].kind == Kind::Package {
            return self.refuse_blocks_in(node, parent, "this kind of element");
        }
        let span = self.head(node);
        self.defer(parent, Fault::new(
            span,
            format!("`{}` is not supported", excerpt(self.text, span)),
            "use parts, ports, attributes, connections and allocations, and state behaviour in GUMBO",
        ));
    }

    fn import(&mut self, node: &SyntaxNode, parent: Id) {
        let tokens: Vec<_> = tokens(node).collect();
        let has = |kind| tokens.iter().any(|token| token.kind() == kind);
        let names = tokens.iter().filter_map(|token| name(self.file, token)).collect();
        let is_plain = node.children().map(|child| child.kind()).eq([K::QUALIFIED_NAME, K::BODY]);
        match NamePath::new(names) {
            Some(path) if is_plain && !has(K::STAR_STAR) && !has(K::L_BRACE) => {
                let import = Import { path, wildcard: has(K::STAR), public: !has(K::PRIVATE_KW) };
                self.tree.elements[parent.0].imports.push(import);
            }
            _ => self.defer(
                parent,
                Fault::new(
                    self.head(node),
                    "this form of import is not supported",
                    "write `import Package::*;` or `import Package::Name;`",
                ),
            ),
        }
    }

    fn representation(&mut self, node: &SyntaxNode, parent: Id) {
        let find = |kind| tokens(node).find(|token| token.kind() == kind);
        let (Some(language), Some(body)) = (find(K::STRING), find(K::COMMENT_BODY)) else {
            return;
        };
        let name = sysml_syntax::unquote_string(language.text());
        if name == "GUMBO" {
            let head = self.span(node.text_range()).to(self.span(language.text_range()));
            let block = gumbo::parse(self.text, head, self.span(body.text_range()));
            self.tree.elements[parent.0].blocks.push(block);
        } else if nearest(&name, ["GUMBO"]).is_some() || name.to_uppercase().contains("GUMBO") {
            let span = self.span(language.text_range());
            let message = format!("unknown language `{name}`");
            self.defer(parent, Fault::new(span, message, "did you mean `GUMBO`?"));
        }
    }

    fn comment(&mut self, node: &SyntaxNode, parent: Id) {
        let Some(body) = tokens(node).find(|token| token.kind() == K::COMMENT_BODY) else {
            return;
        };
        let span = self.span(body.text_range());
        let text = body.text().trim_start_matches("/*").trim_end_matches("*/").trim();
        if text.starts_with('{') && text.ends_with('}') {
            self.defer(
                parent,
                Fault::new(
                    Span { end: span.start + 3, ..span },
                    "this looks like a contract, but it is only a comment",
                    "put `language \"GUMBO\"` before it, or remove its braces",
                ),
            );
        }
    }

    /// Refuses a comment that is left open. Comments do not nest, so it would hide the next GUMBO
    /// block and end where that does.
    fn refuse_swallowed_blocks(&mut self, root: &SyntaxNode) {
        for token in root.descendants_with_tokens().filter_map(SyntaxElement::into_token) {
            let text = token.text();
            if matches!(token.kind(), K::BLOCK_NOTE | K::COMMENT_BODY)
                && text.ends_with("}*/")
                && text.contains("\"GUMBO\"")
                && text[2..].contains("/*")
            {
                let span = self.span(token.text_range());
                self.errors.push(Fault::new(
                    Span { end: span.start + 2, ..span },
                    "this comment runs to the end of a GUMBO block, and hides it",
                    "close it with `*/` before the block; `//*` also opens such a comment",
                ));
            }
        }
    }

    fn refuse_blocks_in(&mut self, node: &SyntaxNode, parent: Id, place: &str) {
        for block in node.descendants().filter(|node| node.kind() == K::REP) {
            if let Some(language) = tokens(&block).find(|token| token.text() == "\"GUMBO\"") {
                let span = self.span(block.text_range()).to(self.span(language.text_range()));
                self.defer(parent, gumbo::misplaced(span, place));
            }
        }
    }

    /// Reports a declaration that has run into the next one, and says whether it has.
    fn refuse_missing_semicolon(&mut self, node: &SyntaxNode) -> bool {
        let starts_another = |part: &SyntaxElement| match part.kind() {
            K::USAGE
            | K::DEFINITION
            | K::PART_KW
            | K::PORT_KW
            | K::ATTRIBUTE_KW
            | K::CONNECTION_KW
            | K::ENUM_KW => true,
            K::CONNECT_KW => kind_of(node) != Some(Kind::Connection),
            kind => kind.is_visibility_kw(),
        };
        let is_prefix =
            |part: &SyntaxElement| part.as_node().is_none() || part.kind() == K::PREFIX_METADATA;
        let Some(next) = children(node).skip_while(is_prefix).find(starts_another) else {
            return false;
        };
        let span = next.as_node().map_or(self.span(next.text_range()), |next| self.head(next));
        let help = "end the declaration before it with `;`";
        self.errors.push(Fault::new(span, "a declaration starts inside another", help));
        true
    }

    fn defer(&mut self, owner: Id, fault: Fault) {
        self.tree.elements[owner.0].faults.push(fault);
    }

    /// A declaration without its body.
    fn head(&self, node: &SyntaxNode) -> Span {
        let whole = self.span(node.text_range());
        let last = children(node).take_while(|part| part.kind() != K::BODY).last();
        last.map_or(whole, |last| whole.to(self.span(last.text_range())))
    }

    fn span(&self, range: TextRange) -> Span {
        span_of(self.file, range)
    }
}

fn kind_of(node: &SyntaxNode) -> Option<Kind> {
    let mut keywords = children(node).map(|part| part.kind());
    let keyword = keywords.find(|kind| kind.is_def_kind_kw());
    let first = node.first_token().map(|token| token.kind());
    Some(match (node.kind(), keyword) {
        (K::PACKAGE, _) => Kind::Package,
        (K::ALIAS, _) => Kind::Alias,
        (K::DEFINITION, Some(K::ENUM_KW)) => Kind::Enumeration,
        (K::DEFINITION, Some(K::PART_KW | K::PORT_KW | K::CONNECTION_KW | K::ALLOCATION_KW)) => {
            Kind::Definition
        }
        (K::DEFINITION, _) => Kind::ForeignDefinition,
        (K::USAGE, Some(K::PART_KW)) => Kind::Part,
        (K::USAGE, Some(K::ATTRIBUTE_KW)) => Kind::Attribute,
        (K::USAGE, Some(K::PORT_KW)) => Kind::Port,
        (K::USAGE, Some(K::CONNECTION_KW | K::INTERFACE_KW)) => Kind::Connection,
        (K::USAGE, Some(K::ALLOCATION_KW)) => Kind::Allocation,
        (K::USAGE, Some(K::ENUM_KW) | None) if first != Some(K::SATISFY_KW) => Kind::Plain,
        (K::CONNECTOR_STMT, _) if first == Some(K::CONNECT_KW) => Kind::Connection,
        (K::CONNECTOR_STMT, _) if first == Some(K::ALLOCATE_KW) => Kind::Allocation,
        _ => return None,
    })
}

fn is_library_package(node: &SyntaxNode) -> bool {
    let name = node.children().find(|child| child.kind() == K::NAME).map(|name| name.to_string());
    match name.as_deref() {
        _ if node.kind() != K::PACKAGE => false,
        // Users give this name to their own packages too.
        Some("Data_Model") => {
            tokens(node).any(|token| token.text() == "Number_Representation_enum")
        }
        Some(name) => library::PACKAGES.contains(&name),
        None => false,
    }
}

fn set<T>(slot: &mut Option<T>, value: T) -> Option<()> {
    slot.replace(value).is_none().then_some(())
}
