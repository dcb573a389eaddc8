//! The expressions that give properties their values.

use sysml_syntax::{SyntaxKind as K, SyntaxNode};

use super::cst::{children, name_path, span_of, tokens};
use crate::limits::MAX_NESTING;
use crate::source::{Name, NamePath, Span};

#[derive(Debug)]
pub(crate) struct Value {
    pub kind: ValueKind,
    pub span: Span,
    /// Whether it is digits alone, with no cast or unit.
    pub is_integer_literal: bool,
}

#[derive(Debug)]
pub(crate) enum ValueKind {
    /// The digits as they are written, and the unit.
    Number(String, Option<Name>),
    Reference(NamePath),
    Range(Box<[Value; 2]>),
    /// Anything else, which is an error only if its value is needed.
    Other,
}

impl Value {
    pub(super) fn lower(file: usize, node: &SyntaxNode) -> Self {
        Self::nested(file, node, 0)
    }

    fn nested(file: usize, node: &SyntaxNode, depth: usize) -> Self {
        let kind = kind(file, node, depth).unwrap_or(ValueKind::Other);
        let is_integer_literal = matches!(kind, ValueKind::Number(..))
            && tokens(node)
                .all(|token| matches!(token.kind(), K::DECIMAL | K::L_PAREN | K::R_PAREN));
        Self { kind, span: span_of(file, node.text_range()), is_integer_literal }
    }
}

fn kind(file: usize, node: &SyntaxNode, depth: usize) -> Option<ValueKind> {
    if depth == MAX_NESTING {
        return None;
    }
    if matches!(node.kind(), K::NAME_REF | K::PATH_EXPR) {
        return name_path(file, node).map(ValueKind::Reference);
    }
    let parts: Vec<_> = children(node).collect();
    let kinds: Vec<_> = parts.iter().map(|part| part.kind()).collect();
    let operand = |index: usize| Some(Value::nested(file, parts[index].as_node()?, depth + 1));
    match (node.kind(), &kinds[..]) {
        (K::LITERAL, [K::DECIMAL | K::REAL]) => Some(ValueKind::Number(parts[0].to_string(), None)),
        (K::PAREN_EXPR, [_, _, _]) => Some(operand(1)?.kind),
        // A cast only restates the property's type.
        (K::BINARY_EXPR, [_, K::AS_KW, K::TYPE_REF]) => Some(operand(0)?.kind),
        (K::BINARY_EXPR, [_, K::DOT_DOT, _]) => {
            Some(ValueKind::Range(Box::new([operand(0)?, operand(2)?])))
        }
        (K::INDEX_EXPR, [_, K::L_BRACKET, K::NAME_REF, K::R_BRACKET]) => {
            let ValueKind::Number(digits, None) = operand(0)?.kind else {
                return None;
            };
            let unit = name_path(file, parts[2].as_node()?)?.last;
            Some(ValueKind::Number(digits, Some(unit)))
        }
        _ => None,
    }
}
