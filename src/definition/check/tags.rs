//! Tags that an entry names, and that no effect has.

use crate::definition::{Action, Definitions, Id, Tag, Variable, When, schema::entry::Entry};

impl Definitions {
    /// A line for each, with what follows from it.
    pub(crate) fn unused_tags(&self) -> impl Iterator<Item = String> {
        let of_effects = self.effects().flat_map(|effect| {
            let lists = [
                ("blocks or removes nothing", &effect.blocks),
                ("blocks or removes nothing", &effect.removes),
                ("suppresses nothing", &effect.suppresses),
                ("requires what never comes", &effect.requires),
            ];
            let listed = (lists.into_iter())
                .flat_map(|(result, tags)| tags.iter().map(move |&tag| (result, tag)));
            let awaited = effect.on.iter().filter_map(|rule| match rule.when {
                When::Received(tag) | When::Lost(tag) => Some(("has a rule that never fires", tag)),
                _ => None,
            });
            let dispelled = dispelled(effect.on.iter().flat_map(|rule| &rule.actions));
            self.unused_in(effect, listed.chain(awaited).chain(dispelled))
        });
        of_effects.chain(self.cooldowns().flat_map(|it| {
            self.unused_in(
                it,
                it.blocked_by
                    .iter()
                    .map(|&tag| ("is blocked by nothing", tag))
                    .chain(dispelled(&it.actions)),
            )
        }))
    }

    fn unused_in<E: Entry>(
        &self,
        entry: &E,
        listed: impl IntoIterator<Item = (&'static str, Tag)>,
    ) -> impl Iterator<Item = String> {
        let variables = entry.formulas().flat_map(|(.., it)| it.variables());
        let read = variables.filter_map(|variable| match *variable {
            Variable::Tag(tag) => Some(("reads a tag that is never there", tag)),
            _ => None,
        });
        listed.into_iter().chain(read).filter_map(|(result, tag)| {
            Some(format!(
                "\"{}\" {result}: {}",
                entry.id().name(),
                self.unknown_tag(tag)?
            ))
        })
    }
}

fn dispelled<'a>(
    actions: impl IntoIterator<Item = &'a Action>,
) -> impl Iterator<Item = (&'static str, Tag)> {
    actions
        .into_iter()
        .filter_map(|action| match action.innermost() {
            Action::Dispel(tag) => Some(("dispels nothing", *tag)),
            _ => None,
        })
}
