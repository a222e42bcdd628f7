//! The simulation, as plain Rust. It reads definitions and an actor's own state, and knows nothing of the
//! ECS but entity ids. `scripts/check-engine` holds it to that. It has the stats; the timed kinds are still
//! in their own modules.
//!
//! An effect's state belongs in one dense list on its actor, with each `Effect` component a full copy: written
//! when its instance changes, and counted down by the frame. Reading the time left from a clock instead
//! makes a quiet frame five times as long with a clock for each actor. With one clock for all, a copy would
//! not stand still, and an actor that is held or has a time scale would need its own anyway.

pub(crate) mod stat;
