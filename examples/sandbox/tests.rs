//! The sandbox's own commands, on scripts.

use std::{fs, num::NonZeroU64};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{command::Command, options::Options, runs::repeat, sandbox::Sandbox};

const DEFINITIONS: &str = r#"(
    links: ["owner"],
    stats: {"power": (base: 10, max: 25), "reach": (formula: "power / 2")},
    pools: {"health": (max: 100, start: 90), "food": (max: 60, regen: -1, per: "1m", offline: Run)},
    hits: {"damage": (drains: "health")},
    cooldowns: {"bite": (do: [ToOther(Hit(kind: "damage", amount: 30)), ToOther(Apply("rot"))])},
    kinds: {"fox": (bases: {"power": 3})},
    effects: {
        "mend": (name: "<b>Mend & \"go\"\u{1}", duration: 2.5, tick: (every: 1, amount: 8, fills: "health"), then: "glow"),
        "glow": (duration: "30m", tags: ["light"], modifiers: [(stat: "power", op: PercentAdd(2))]),
        "feed": (duration: "permanent", offline: Run, tick: (every: "1m", drains: "owner.health")),
        "rot": (duration: 4, tick: (every: 1, amount: 10, hit: "damage")),
        "dark": (duration: 1, suppresses: ["light"]),
        "luck": (duration: "permanent", on: [(when: Signal("hit"), chance: 0.5, do: [Drain("health", 1)]), (when: Ended)]),
    },
)"#;

fn options() -> (TempDir, Options) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.buffs.ron");
    fs::write(&file, DEFINITIONS).unwrap();
    let options = Options::parse(["--fps".into(), "1".into(), file.into()].into_iter());
    (folder, options.unwrap().silent())
}

/// The last answer.
fn run(options: Options, script: &str) -> Value {
    let mut sandbox = Sandbox::start(options).unwrap();
    let answers = script
        .lines()
        .filter_map(|line| sandbox.run(Command::parse(line).unwrap()?).unwrap());
    serde_json::to_value(Vec::from_iter(answers).pop()).unwrap()
}

#[test]
fn links_and_caps_are_kept_over_an_absence_and_a_skip_takes_several_actors() {
    let (_folder, options) = options();
    let script = "link flea owner h\ncap flea 5m\napply flea feed\naway 1h\naway 1h\nadvance flea,h 2m\nunlink flea owner\naway 1h\nshow h";
    assert_eq!(run(options, script)["pools"]["health"], json!(78.0));
}

#[test]
fn a_report_has_the_damage_of_each_ability_and_effect_for_each_second() {
    let (_folder, options) = options();
    let report = run(
        options,
        "use fox bite h\nplay 10\nhit h damage 25 fox tags=a,b\nreport",
    );
    let dealt = &report["fox"]["dealt"]["damage"];
    let rates = [&dealt["abilities"]["bite"], &dealt["effects"]["rot"], dealt]
        .map(|row| row["per_second"].as_f64());
    assert_eq!(
        (rates, &dealt["excess"]),
        ([3.0, 4.0, 9.0].map(Some), &json!(5.0))
    );
    assert_eq!(report["h"]["taken"]["damage"], *dealt);
}

#[test]
fn a_report_has_exact_uptimes_also_within_a_frame_and_an_absence() {
    let (_folder, options) = options();
    let report = run(
        options,
        "apply h mend\napply h luck\nplay 4\napply h dark\nplay 6\naway 3590\nreport",
    );
    let seconds_up =
        |id: &str| (report["h"]["effects"][id]["uptime"].as_f64().unwrap() * 3.6e6).round() / 1e3;
    assert_eq!(
        ["mend", "glow", "dark", "luck"].map(seconds_up),
        [2.5, 1799.0, 1.0, 3600.0]
    );
    assert_eq!(
        (
            &report["h"]["effects"]["mend"]["total"],
            &report["h"]["effects"]["glow"]["applications"]
        ),
        (&json!(16.0), &json!(1))
    );
    assert_eq!(
        report["h"]["pools"],
        json!({"health": {"gained": 10.0, "drained": 0.0, "wasted": 6.0}})
    );
    assert_eq!(
        report["h"]["rules"],
        json!({"rule 1 of \"luck\"": 0, "rule 2 of \"luck\"": 0})
    );
}

#[test]
fn why_gives_parts_that_add_up_to_the_stat() {
    let (_folder, options) = options();
    let parts = json!([{"id": "base", "amount": 10.0}, {"id": "glow (+200%)", "amount": 20.0}, {"id": "max", "amount": -5.0}]);
    assert_eq!(
        run(options, "apply h glow\nwhy h power"),
        json!({"stat": "power", "value": 25.0, "parts": parts})
    );
}

#[test]
fn a_chart_has_names_as_text_and_the_curve_inside_an_absence_and_changes_nothing() {
    let (folder, options) = options();
    let path = folder.path().join("a chart.svg");
    let script =
        |chart: &str| format!("apply <h> mend\naway 2h\nadvance <h> 1m\n{chart}\nplay 1\nshow <h>");
    assert_eq!(
        run(
            options.clone(),
            &script(&format!("chart {}", path.display()))
        ),
        run(options, &script(""))
    );
    let svg = fs::read_to_string(path).unwrap();
    for text in [
        "&lt;b&gt;Mend &amp; &quot;go&quot;\\u{1}",
        "&lt;h&gt;",
        "away",
        "reach",
    ] {
        assert!(svg.contains(&format!("\n{text}\n</text>")), "{text}");
    }
    // Food runs out halfway across, and not at the end of the absence.
    let food = svg
        .split("<polyline")
        .nth(1)
        .unwrap()
        .split("points=\"")
        .nth(1)
        .unwrap();
    let points = Vec::from_iter(food.split_whitespace().map_while(|it| it.split_once(',')));
    let empty = points
        .iter()
        .find(|it| it.1 == points[points.len() - 1].1)
        .unwrap();
    assert!(
        (540..=560).contains(&empty.0.parse::<u32>().unwrap()),
        "{points:?}"
    );
}

#[test]
fn runs_give_the_spread_over_seeds() {
    let (_folder, options) = options();
    let script = format!("apply h luck\n{}", "signal h hit\n".repeat(10));
    let spreads =
        serde_json::to_value(repeat(&options, NonZeroU64::new(20).unwrap(), &script).unwrap())
            .unwrap();
    let drained = &spreads["answers"][0]["figures"]["h pools health drained"];
    let [min, mean, max] = ["min", "mean", "max"].map(|name| drained[name].as_f64().unwrap());
    assert!(
        min < 4.0 && (4.0..6.0).contains(&mean) && max > 6.0,
        "{drained}"
    );
    let error = repeat(&options, NonZeroU64::MIN, "play 1\nsignal h")
        .err()
        .unwrap()
        .to_string();
    assert_eq!(
        error,
        "line 2, with seed 0: \"signal h\" is not a command: write `signal ACTOR NAME [OTHER] [amount=N]`"
    );
}

#[test]
fn a_load_brings_a_despawned_actor_back_with_its_kind() {
    let (folder, options) = options();
    let save = folder.path().join("save.ron").display().to_string();
    let shown = run(
        options,
        &format!("spawn f fox\nsave {save}\ndespawn f\nload {save}\nshow f"),
    );
    assert_eq!(shown["stats"]["power"], 3.0);
}

#[test]
fn a_forecast_prints_what_the_absence_would_and_changes_nothing() {
    let answer = |script: &str| {
        let (_folder, options) = options();
        run(options, &format!("apply h glow\nplay 1\n{script}"))
    };
    assert_eq!(answer("forecast h 1h 2s"), answer("away 1h 2s\nshow h"));
    assert_ne!(answer("forecast h 1h"), answer("show h"));
    assert_eq!(answer("forecast h 1h\nshow h"), answer("show h"));
}
