//! Tells a model or a tree from a copy of one, by the name of its folder.

/// What the name of a model's or a tree's folder says of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FolderKind {
    /// It has the usual name, or the user has picked it.
    Usual,
    /// It is a variant, as `sysml_rust` is of `sysml`.
    Variant,
    /// It has any other name, such as `sysml_old`, and so may be a copy.
    PossibleCopy,
}

impl FolderKind {
    /// The kind of a folder whose name is the usual one followed by `ending`.
    pub fn of(ending: &str) -> Self {
        match ending {
            "" => Self::Usual,
            "_c" | "_rust" | "_sysml" => Self::Variant,
            _ => Self::PossibleCopy,
        }
    }
}
