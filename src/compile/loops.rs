//! Definitions that need themselves.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;

use crate::diagnostic::{Diagnostic, Span};

/// Whether a strongly connected component of `needs` holds a loop.
pub(super) fn is_loop(needs: &DiGraphMap<usize, ()>, component: &[usize]) -> bool {
    component.len() > 1 || needs.contains_edge(component[0], component[0])
}

/// Names one loop among definitions that all need each other.
pub(super) fn circular<'a>(
    needs: &DiGraphMap<usize, ()>,
    component: &[usize],
    name: impl Fn(usize) -> &'a Span,
) -> Diagnostic {
    const SHOWN: usize = 8;
    let component: IndexSet<usize> = component.iter().copied().sorted().collect();
    let mut path = IndexSet::new();
    let mut at = component[0];
    while path.insert(at) {
        at = needs.neighbors(at).find(|next| component.contains(next)).unwrap_or(at);
    }
    let circle = path.into_iter().skip_while(|&step| step != at).chain([at]);
    let circle = circle.map(name).collect_vec();
    let mut names = circle.iter().take(SHOWN + 1).map(|name| name.text()).collect_vec();
    names.extend((circle.len() > SHOWN + 1).then_some("…"));
    let message = format!("`{}` is defined by itself: {}", names[0], names.join(" -> "));
    let links = circle.iter().tuple_windows().take(SHOWN);
    links.fold(Diagnostic::new(message), |mistake, (user, used)| {
        mistake.label(user, format!("this needs `{}`", used.text()))
    })
}
