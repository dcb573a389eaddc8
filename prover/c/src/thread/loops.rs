//! Finds the statics that say how often a loop is unrolled.

use std::collections::BTreeSet;

use hyperstep_term::Term;

use crate::effects::Effects;
use crate::program::{FunctionId, Program, Stmt, VariableId};

/// The address of each static that the test of a loop with no invariant names, in these functions.
pub fn limits(program: &Program, functions: &BTreeSet<FunctionId>) -> BTreeSet<Term> {
    let mut read = BTreeSet::new();
    for body in functions.iter().filter_map(|&it| program[it].body.as_ref()?.as_ref().ok()) {
        visit(&body.statements, &mut read);
    }
    read.into_iter().filter_map(|it| Some(program[it].storage.as_ref()?.address)).collect()
}

fn visit(statements: &[Stmt], read: &mut BTreeSet<VariableId>) {
    for statement in statements {
        match statement {
            Stmt::Block(_, body, _) => visit(body, read),
            Stmt::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|it| visit(it, read))
            }
            Stmt::Switch(_, arms) => arms.iter().for_each(|arm| visit(&arm.1, read)),
            Stmt::Loop(it) => {
                if it.invariant.is_none() {
                    // The test is at the head of the body, or that of a `do` is in the step.
                    let mut tests = Effects::of(&it.step);
                    tests.statements(&it.body[..it.body.len().min(1)]);
                    read.extend(tests.reads.into_iter().flatten());
                }
                visit(&it.body, read);
            }
            _ => {}
        }
    }
}
