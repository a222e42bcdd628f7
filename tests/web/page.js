// Plays the game over three loads of the page, and tells run.js of each check.
import init, { Game, brawl_agrees } from "./bevy_buffs_web.js";

const SAVE = "game/save.ron";
const tell = (path, body) => fetch(path, { method: "POST", body });
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

async function expect(what, got, wanted) {
  if (got !== wanted) throw new Error(`${what}: got ${got}, wanted ${wanted}`);
  await tell("/ok", what);
}

async function firstVisit() {
  await expect("a fight has its native checksum", brawl_agrees(), true);
  const game = new Game();
  await expect("a new game has no save", game.frame() + localStorage.length, "0");
  game.apply("potion");
  game.apply("sip");
  // Long enough for a new capture to be due. No save is asked for: leaving the page must do it.
  await sleep(500);
  sessionStorage.left = Date.now();
  game.frame();
  location.reload();
}

async function afterReload() {
  let game = new Game();
  await expect("the reload has saved the game", game.frame(), "Restored");
  const [left] = game.times();
  const away = (Date.now() - sessionStorage.left) / 1000;
  await expect("the short effect has ended", game.strength(), 30);
  await expect(`the potion has ${left} s left`, left <= 599 && left >= 599.99 - away, true);
  await expect("the slot knows when it was written", game.written_at() >= sessionStorage.left - 1, true);

  const old = localStorage[SAVE];
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  await expect("hiding the page saves", game.frame(), "Saved");
  await expect("and keeps a backup", localStorage[`${SAVE}.bak`], old);

  // The backup is now as small as the save, so replacing it frees no room.
  game.request_save();
  game.frame();
  const good = localStorage[SAVE];
  for (let size = 1 << 24; size >= 1; size /= 2) {
    try {
      localStorage.filler = (localStorage.filler ?? "") + "x".repeat(size);
    } catch {}
  }
  game.apply("sip");
  game.request_save();
  await expect("a full storage is reported", game.frame(), "Full");
  await expect("and the save is as it was", localStorage[SAVE], good);
  localStorage.removeItem("filler");
  game.request_save();
  await expect("with room again, it saves", game.frame(), "Saved");

  game.free();
  localStorage[SAVE] = "(damaged";
  game = new Game();
  await expect("a damaged save is refused", game.frame(), `Refused ${SAVE}.refused-1, RestoredBackup`);
  await expect("and kept", localStorage[`${SAVE}.refused-1`], "(damaged");
  await expect("and the backup is played", game.strength(), 30);

  const otherTab = new Game();
  otherTab.frame();
  game.apply("potion");
  game.apply("sip");
  game.request_save();
  game.frame();
  const progress = localStorage[SAVE];
  otherTab.request_save();
  await expect("another tab saves beside the slot", otherTab.frame(), `SavedBeside { kept_as: "${SAVE}.rescued-2" }`);
  await expect("and leaves the progress", localStorage[SAVE], progress);
  await expect("a menu finds both", game.listed(), "save.ron, 1 earlier");
  otherTab.free();

  game.delete_slot();
  game.frame();
  window.dispatchEvent(new Event("pagehide"));
  await expect("a deleted slot stays deleted", Object.keys(localStorage).join(), "");
  location.assign("/forbidden");
}

async function withoutStorage() {
  const game = new Game();
  await expect("a forbidden storage is reported", game.frame(), "Forbidden");
  game.apply("potion");
  game.request_save();
  await expect("at each save", game.frame(), "Forbidden");
  await expect("and the game plays on", game.strength(), 30);
  await tell("/done");
}

try {
  await init();
  await (location.pathname == "/forbidden" ? withoutStorage : sessionStorage.left ? afterReload : firstVisit)();
} catch (error) {
  await tell("/failed", error.stack ?? error);
}
