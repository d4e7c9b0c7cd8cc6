import type { Locator } from "@playwright/test";
import { join } from "node:path";
import type { Advice } from "../src/generated/api";
import { DEMO, PROGRAMS } from "./Shell";
import { DEMO_SIZE, expect, panel, runCommand, selectedEvent, showsEvent, test } from "./fixtures";

/** For each third of the picture, how many pixels are magenta and how many are not black. */
const countPixels = (image: Locator) =>
  image.evaluate(async (element: HTMLImageElement) => {
    await element.decode();
    const [width, height] = [element.naturalWidth / 3, element.naturalHeight];
    const context = new OffscreenCanvas(3 * width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.drawImage(element, 0, 0);
    return [0, 1, 2].map((part) => {
      const { data } = context.getImageData(part * width, 0, width, height);
      const found = { magenta: 0, lit: 0 };
      for (let at = 0; at < data.length; at += 4) {
        found.magenta += Number(Math.min(data[at], data[at + 2]) > data[at + 1] + 60);
        found.lit += Number(data[at] + data[at + 1] + data[at + 2] > 0);
      }
      return found;
    });
  });

test("finds the glitch from the frame before, and a fault from another capture", async ({ page, shell, demo }) => {
  await page.goto(`${await shell.serve(demo.file)}&frame=40`);
  await showsEvent(page, "40:\\d+");
  await runCommand(page, "Compare the frame");
  const diff = panel(page, "diff");
  const causes = diff.getByRole("region", { name: "Causes" });
  await expect(causes.getByRole("row")).toHaveText([/Kind/, /Uniform.*tint\(1, 0, 1\)\(1, 0\.6, 0\.13\)/]);
  await expect(diff).toContainText("golden ring");
  const [glitched, good, difference] = await countPixels(diff.getByRole("img", { name: "A: frame 40" }));
  const box = await diff.getByRole("img", { name: "B: frame 39" }).boundingBox();
  expect((box?.width ?? 0) / (box?.height ?? 1)).toBeCloseTo(DEMO_SIZE.width / DEMO_SIZE.height, 1);
  expect(glitched.magenta).toBeGreaterThan(100);
  expect(good.magenta).toBe(0);
  await expect(diff).toContainText(`${difference.lit.toLocaleString("en-GB")} of 57,600 pixels`);
  await diff.getByRole("link", { name: demo.ring }).first().click();
  await expect(selectedEvent(page)).toHaveAttribute("data-event", demo.ring);

  const size = `${DEMO_SIZE.width}x${DEMO_SIZE.height}`;
  const faulty = ["--frames", "41", "--size", size, "--fault", "missing-draw"];
  shell.run("capture", "--frames", "40", "-o", "faulty.flens", "--", DEMO, ...faulty);
  await diff.getByRole("button", { name: "Browse for a capture" }).click();
  await page.getByRole("dialog").getByText("faulty.flens").dblclick();
  await expect(diff.getByLabel("Its frame")).toHaveValue("40");
  await diff.getByRole("button", { name: "Compare" }).click();
  await expect(diff).toContainText(/pillar 3.*Missing in B after/);
  await expect(diff.getByRole("img", { name: "B: frame 40 of faulty.flens" })).toBeVisible();
});

test("gives the command line's advice, and applies its edit", async ({ page, shell }) => {
  shell.run("capture", "-o", "idle.flens", "--", join(PROGRAMS, "findings"), "--plant", "idle", "--frames", "1");
  const [finding] = shell.json<Advice>("advise", "idle.flens", "--rounds", "0").findings;
  await page.goto(await shell.serve("idle.flens"));
  await showsEvent(page, "1:\\d+");
  await runCommand(page, "Look for faults");
  const found = panel(page, "advice").getByRole("region", { name: "Draws that touch no pixel" });
  await expect(found).toContainText(finding.summary);
  await expect(found.locator(".verdict")).toBeVisible();
  await found.getByRole("link", { name: finding.events[0] }).click();
  await expect(selectedEvent(page)).toHaveAttribute("data-event", finding.events[0]);
  await found.getByRole("button", { name: "Leave them out" }).click();
  await page.keyboard.press("X");
  await expect(panel(page, "edits")).toContainText(finding.events[0]);
});
