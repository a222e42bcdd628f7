//! Reading definition files, at start and on a hot reload.

pub(super) mod asset_loader;
pub(super) mod events;
pub(super) mod ext;
pub(super) mod reload;
pub(super) mod source;
pub(super) mod sources;
pub(super) mod text;
