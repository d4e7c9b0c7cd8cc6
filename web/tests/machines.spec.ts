import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Summary } from "../src/generated/api";
import { drawnTexel, expect, panel, showsEvent, test } from "./fixtures";

test("replays on another machine, and shows the same", async ({ page, shell, demo }) => {
  const copies = join(await shell.startBoard(), ".local/share/framelens/remote/copies");
  await page.goto(`${await shell.serve(demo.file)}&event=${demo.ring}`);
  await showsEvent(page, demo.ring);
  const here = await drawnTexel(page, 160, 90);

  await page.getByRole("button", { name: "On this machine" }).click();
  await page.getByRole("button", { name: "Over ssh" }).click();
  await page.getByLabel("Host").fill("board:2223");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Connection refused");
  await page.getByLabel("Host").fill("board");
  await page.keyboard.press("Enter");
  const gpu = page.getByRole("group", { name: "GPUs" }).getByRole("button", { name: "llvmpipe" });
  await expect(gpu).toBeVisible();
  expect(readdirSync(copies)).toEqual([]);
  await gpu.click();

  await expect(page.getByRole("button", { name: "On board · llvmpipe" })).toBeVisible();
  await showsEvent(page, demo.ring);
  expect(readdirSync(copies)).toEqual([expect.stringMatching(/\.flens$/)]);
  expect((await drawnTexel(page, 160, 90)).colour).toEqual(here.colour);
});

test("browses another machine's programs, launches one and captures it", async ({ page, shell }) => {
  await shell.startBoard();
  await page.goto(await shell.serve());
  await page.getByRole("button", { name: "Over ssh" }).click();
  await page.getByLabel("Host").fill("board");
  await page.getByLabel("Program", { exact: true }).fill("/programs/absent");
  await page.getByRole("button", { name: "Launch" }).click();
  await expect(page.getByRole("alert")).toContainText("there is no program /programs/absent");

  await page.getByRole("button", { name: "Browse for a program" }).click();
  await page.getByRole("textbox", { name: "Folder", exact: true }).fill("/programs");
  await page.keyboard.press("Enter");
  await page.getByRole("option", { name: /^dies/ }).dblclick();
  await page.getByLabel("Arguments").fill("--frames 1000000");
  await page.getByRole("button", { name: "Launch" }).click();

  await expect(page.getByLabel("Frames a second")).toHaveText(/\d/);
  await page.getByRole("button", { name: "Capture now" }).click();
  const card = page.getByRole("list", { name: "Captures" }).getByRole("link");
  await expect(card).toHaveCount(1);
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText(/^Ended/)).toBeVisible();

  const { frames, command } = shell.json<Summary>("info", (await card.getAttribute("title")) ?? "");
  expect(command).toEqual(["/programs/dies", "--frames", "1000000"]);
  await card.click();
  await expect(page.getByRole("button", { name: "On board" })).toBeVisible();
  await expect(panel(page, "texture")).toContainText(`after ${frames.first}:`);
});

// The server's side of this is tested with a real adb, in crates/cli/tests/integration/remote.
test("picks an Android device that is ready, and one of its apps", async ({ page, shell }) => {
  const devices = [
    { on: "adb:locked", model: null, state: "unauthorized", problem: "it has not authorised this computer" },
    { on: "adb:ready", model: "Test phone", state: "device", problem: null },
  ];
  await page.route("**/api/android", (route) => route.fulfill({ json: { devices } }));
  await page.route("**/api/packages?on=adb%3Aready", (route) => route.fulfill({ json: { packages: ["org.a.game"] } }));
  await page.route("**/api/targets", (route) =>
    route.request().method() === "POST" ? route.abort() : route.continue(),
  );
  await page.goto(await shell.serve());
  await page.getByRole("button", { name: "Android" }).click();
  const locked = page.getByRole("group", { name: "Android devices" }).getByRole("button", { name: "locked" });
  await expect(locked).toBeDisabled();
  await expect(locked).toContainText("not authorised");

  await page.getByRole("button", { name: "Browse for an app" }).click();
  await page.getByRole("group", { name: "Apps" }).getByRole("button", { name: "org.a.game" }).click();
  const launched = page.waitForRequest((request) => request.method() === "POST");
  await page.getByRole("button", { name: "Launch" }).click();
  expect((await launched).postDataJSON()).toMatchObject({ on: "adb:ready", program: "org.a.game" });
});
