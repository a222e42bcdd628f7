//! Every integration test, in one binary: each one links all of Bevy.

mod allocations;
mod away;
mod clock;
mod colony;
mod commands;
mod cooldowns;
mod crowds;
mod definitions;
mod docs;
mod ecs;
mod effects;
mod events;
mod files;
mod formulas;
mod game;
mod gear;
mod hits;
mod hot_reload;
mod inspect;
mod interplay;
mod kinds;
mod limits;
mod loading;
mod log;
mod logging;
mod loops;
mod messages;
mod mistakes;
mod observers;
mod own_time;
mod patches;
mod plugins;
mod pools;
mod properties;
mod real_time;
mod recipes;
#[cfg(feature = "replicon")]
mod replicon;
mod rules;
mod saving;
mod schedules;
mod stats;
mod ties;
mod timers;
#[cfg(feature = "ui")]
mod widgets;
