//! What the names of links, and the references to them, must satisfy.

use std::collections::BTreeSet;

use super::{
    error::unknown,
    validate::{AllListed, Check},
};
use crate::definition::{
    DefinitionSet, Formula, LinkId, Mistake, PoolAddress, PoolId, Variable,
    schema::{entry::Entry, set::Pairs},
    shorten,
    syntax::excerpt::{Excerpt, position_of},
};

/// An actor searches its links one by one.
const MOST_LINKS: usize = 256;

/// Returns the names of all sets.
pub(super) fn check_links(sets: &[DefinitionSet], mistakes: &mut Vec<Mistake>) -> BTreeSet<LinkId> {
    let mut all = BTreeSet::new();
    for set in sets {
        for &link in &set.sections.links {
            let name = link.as_str();
            let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || letter == '_');
            let problem = if !all.insert(link) || all.len() > MOST_LINKS + 1 {
                continue;
            } else if all.len() > MOST_LINKS {
                format!("it is over the limit of {MOST_LINKS} names of links")
            } else if Variable::PREFIXES.contains(&name) || ["and", "or", "not"].contains(&name) {
                "formulas have that word already: pick another name".to_owned()
            } else if !is_word {
                "formulas must be able to name it: use letters, digits and `_`".to_owned()
            } else {
                continue;
            };
            let problem = format_args!("link \"{}\": {problem}", shorten(name.to_owned()));
            let mut mistake = Mistake::new(&set.name, None, problem);
            if let Some(text) = set.text.as_deref().map(|file| &file.text)
                && let Some(list) = text.find("links")
                && let Some(start) = text[list..]
                    .find(&format!("\"{name}\""))
                    .map(|at| list + at)
            {
                mistake.position = Some(position_of(text, start));
                mistake.excerpt = Some(Excerpt::new(text, start..start + name.len() + 2));
            }
            mistakes.push(mistake);
        }
    }
    all
}

impl AllListed<'_> {
    pub(super) fn find_link(&self, link: LinkId, detailed: bool) -> Result<(), String> {
        match (self.links.contains(&link), self.links.is_empty()) {
            (true, _) => Ok(()),
            (_, true) => Err(format!("no link \"{link}\" is defined; add it to `links`")),
            _ => {
                Err(unknown(link, self.links.iter().copied().take_while(|_| detailed)).to_string())
            }
        }
    }
}

impl<E: Entry> Check<'_, E> {
    pub(super) fn names_link(&mut self, field: &str, link: LinkId, all: &AllListed) {
        if let Err(why) = all.find_link(link, self.is_detailed()) {
            self.fail(format_args!("{field}: {why}"));
        }
    }

    /// The pool may be that of the actor at a link.
    pub(super) fn names_pool(
        &mut self,
        field: &str,
        id: impl Into<Option<PoolId>>,
        all: &AllListed,
    ) {
        let Some(id) = id.into() else { return };
        let is_pool = |id| all.pools.find(id, false).is_ok();
        match PoolAddress::split(id).filter(|_| !is_pool(id)) {
            Some((link, pool)) if is_pool(pool) || all.links.contains(&link) => {
                self.names_link(field, link, all);
                self.refers(field, pool, &all.pools);
            }
            _ => _ = self.refers(field, id, &all.pools),
        }
    }

    pub(super) fn cost(&mut self, field: &str, cost: &Pairs<PoolId, Formula>, all: &AllListed) {
        self.distinct(field, cost.0.iter().map(|&(id, _)| id));
        cost.0
            .iter()
            .for_each(|&(pool, _)| self.names_pool(field, pool, all));
    }
}
