//! Ordering entries that depend on each other, without recursion: a chain may be very long.

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Entries by position, sorted so that each comes after what it needs.
pub(super) struct Sorted {
    pub(super) order: Vec<usize>,
    /// Each entry is in one circle at most, so that the report stays linear.
    pub(super) circles: Vec<Vec<usize>>,
}

pub(super) fn sort(needs: &[Vec<usize>]) -> Sorted {
    let mut visits = vec![Visit::New; needs.len()];
    let (mut order, mut circles) = (Vec::new(), Vec::new());
    let mut path = Vec::new();
    // The path below this depth holds part of a reported circle.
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
                    circles.push(path[depth..].iter().map(|(node, _)| *node).collect());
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
    Sorted { order, circles }
}
