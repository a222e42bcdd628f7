//! Reading definition files, at start and on a hot reload.

pub(super) mod asset_loader;
pub(super) mod sources;
pub(super) mod text;
