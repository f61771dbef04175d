//! Lists of a solid's faces, such as that of the `facelets` statement.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, excerpt, mistake, suggest};

use crate::compile::scope::Scope;
use crate::puzzle::{Face, FaceNames, Solid};
use crate::syntax::tree::Declaration;

pub(super) fn order_faces(scope: &Scope, solid: Option<&mut Solid>, mistakes: &mut Mistakes) {
    let Some(Declaration { name: keyword, body: Some(written) }) = &scope.facelets else { return };
    match solid {
        Some(solid) => {
            if let Some(order) = order(keyword, written, solid, mistakes) {
                solid.facelet_order = order;
            }
        }
        None if scope.solid.is_none() => mistakes.add(
            Diagnostic::new("facelets need a solid")
                .label(keyword, "there are no faces to put in order")
                .hint("add a line such as `solid cube`"),
        ),
        None => {}
    }
}

fn order(
    keyword: &Span,
    written: &[Span],
    solid: &Solid,
    mistakes: &mut Mistakes,
) -> Option<Vec<Face>> {
    let order = distinct_faces(written, solid, "list each face once", mistakes)?;
    let missing = (0..solid.faces.len()).filter(|face| !order.contains(face));
    let missing = missing.map(|face| solid.faces[face]).join(" ");
    mistakes.keep(missing.is_empty().then_some(order).ok_or_else(|| {
        Diagnostic::new("`facelets` must list every face")
            .label(keyword, "this leaves some out")
            .hint(format!("add {missing}"))
    }))
}

/// The faces of these names, which must all differ. `hint` is for one that comes twice.
pub(in crate::compile) fn distinct_faces(
    names: &[Span],
    solid: &Solid,
    hint: &str,
    mistakes: &mut Mistakes,
) -> Option<Vec<Face>> {
    let mut used = vec![None; solid.faces.len()];
    let mut face = |span| {
        let name = Span::text(span);
        let face = FaceNames(&solid.faces).find(name).ok_or_else(|| {
            mistake!("a {} has no face named `{}`", solid.name, excerpt(name))
                .label(span, "not a face")
                .hint(suggest(name, "faces", solid.faces.iter().copied()))
        })?;
        let twice = || mistake!("the face `{name}` is used twice").hint(hint);
        used[face]
            .replace(span)
            .map_or(Ok(face), |first| Err(twice().repeated("used", span, first)))
    };
    all(names.iter().map(|name| mistakes.keep(face(name))))
}
