//! A topological sort that also reports cycles.
//!
//! It is a depth-first search with its own stack, because a chain may be too long for recursion. An
//! edge to an entry on the current path closes a cycle.

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Entries by position, sorted so that each comes after what it needs.
pub(crate) struct Sorted {
    pub(crate) order: Vec<usize>,
    /// Each entry is in at most one cycle, so the report is linear in size.
    pub(crate) cycles: Vec<Vec<usize>>,
}

/// Far above any game's, and low enough that no step along a chain of this depth takes long.
pub(crate) const LONGEST_CHAIN: usize = 16_384;

impl Sorted {
    /// The first entry that has more than `most` others in a row behind it. Only entries below `counted`
    /// count.
    pub(crate) fn too_deep(
        &self,
        needs: &[Vec<usize>],
        counted: usize,
        most: usize,
    ) -> Option<usize> {
        let mut lengths = vec![0; needs.len()];
        self.order.iter().copied().find(|&at| {
            let behind = needs[at].iter().map(|&it| lengths[it]).max().unwrap_or(0);
            lengths[at] = behind + usize::from(at < counted);
            behind > most && at < counted
        })
    }
}

pub(crate) fn sort(needs: &[Vec<usize>]) -> Sorted {
    let mut visits = vec![Visit::New; needs.len()];
    let (mut order, mut cycles) = (Vec::new(), Vec::new());
    let mut path = Vec::new();
    // Entries on the path below this depth are already in a reported cycle.
    let mut reported = 0;
    for root in 0..needs.len() {
        let mut next = Some(root);
        loop {
            match next.map(|node| (node, visits[node])) {
                Some((node, Visit::New)) => {
                    visits[node] = Visit::Open(path.len());
                    path.push((node, needs[node].iter()));
                }
                Some((_, Visit::Open(depth))) if depth >= reported => {
                    cycles.push(path[depth..].iter().map(|(node, _)| *node).collect());
                    reported = path.len();
                }
                Some(_) => {}
                None => {
                    if let Some((node, _)) = path.pop() {
                        visits[node] = Visit::Done;
                        order.push(node);
                        reported = reported.min(path.len());
                    }
                }
            }
            let Some((_, unvisited)) = path.last_mut() else {
                break;
            };
            next = unvisited.next().copied();
        }
    }
    debug_assert_eq!(order.len(), needs.len(), "each entry is visited once");
    Sorted { order, cycles }
}
