// Following a job, and keeping a schedule.

import assert from "node:assert/strict";
import { agent, button, details, gateway, link, look, newPage, page, sees, signIn, takeControl } from "./stage.js";

const MARKUP = "<img src=x onerror=alert(1)>";

async function followJob() {
  await page.getByRole("link", { name: `Pay for the basket. ${MARKUP}` }).click();
  await page.getByRole("list", { name: "Steps" }).getByText("snapshot").click();
  await button("Cancel job").click();
  await button("Stop the job").click();
  await sees("token:operator cancelled it.");

  // In the agent's name, so that the operator may decide its write.
  const other = await newPage();
  await other.goto(page.url());
  await signIn("agent", other);
  await button("Resume", other).click();
  await other.getByRole("option", { name: "marmalade" }).waitFor({ state: "attached" });
  await look("job-resume", other);
  await button("Resume the job", other).click();
  await sees("A write is held");
  await other.getByRole("link", { name: "Schedules" }).click();
  await sees("Schedules are for operators", other);
  await other.close();

  assert.equal(await page.locator(".job-steps details[open]").count(), 1, "an opened step stays open");
  await look("job-held");
  await link("See the write").click();
  await link("A job").waitFor();
  await button("Allow once").click();
  await sees("Allowed by token:operator");
  await page.goBack();
  await page.getByLabel("Answer").getByText(`I paid 84.00 for 12 jars. ${MARKUP}`).waitFor();
  await look("job");
}

async function keepSchedule() {
  await link("Schedules").click();
  await sees("No schedules yet");
  await button("New schedule").click();
  await page.getByRole("option", { name: "a/shop" }).waitFor({ state: "attached" });
  await page.getByLabel("Name", { exact: true }).fill("Yearly prices");
  await page.getByLabel("Goal").fill(`Report the price of a jar. ${MARKUP}`);
  await page.getByLabel("Timetable").fill("every morning");
  await page.getByLabel("Time zone").fill("Europe/Berlin");
  await page.getByLabel("Address").fill(details[0]);
  await page.getByLabel("A signed webhook").check();
  await button("Save").click();
  await sees("Give minute, hour, day, month and weekday");
  await look("schedule-form");
  await page.getByLabel("Timetable").fill("30 7 29 2 *");
  await button("Save").click();
  assert.match(await page.getByLabel("Key", { exact: true }).inputValue(), /^[0-9a-f]{64}$/);
  await look("schedule-key");
  await button("Done").click();

  await button("Run now").click();
  await page.getByLabel("Answer").getByText("A jar costs 7.00.").waitFor();
  await sees("Yearly prices");
  await link("All runs of its schedule").click();
  await sees("Report the price");
  assert.equal(await page.getByRole("list", { name: "Jobs" }).getByRole("link").count(), 1);
  await link("← All schedules").click();
  await sees("Next run");
  await look("schedules");

  await button("Disable").click();
  await button("Enable").waitFor();
  await button("Edit").click();
  const asAdmin = { method: "PATCH", headers: { authorization: "Bearer admin" }, body: '{"max_steps": 7}' };
  const [{ id }] = await (await fetch(`${gateway}/crons`, { headers: asAdmin.headers })).json();
  await fetch(`${gateway}/crons/${id}`, asAdmin);
  await button("Save").click();
  await sees("has changed this schedule since you read it");
  await button("Cancel").click();
  await sees("at most 7 steps");
  await button("Edit").click();
  await page.getByLabel("Name", { exact: true }).fill("Leap day");
  await button("Save").click();
  const card = page.getByRole("article", { name: "Leap day" });
  await card.getByText("disabled").waitFor();
  await button("Enable").click();
  await card.getByText("Next run").waitFor();
  assert.match(await card.innerText(), /30 7 29 2 \* in Europe\/Berlin/);
  await button("Delete").click();
  await button("Delete the schedule").click();
  await sees("No schedules yet");
}

/** @type {Record<string, () => Promise<void>>} */
export const scenes = {
  async jobs() {
    await page.goto(`${gateway}/ui/jobs`);
    await signIn("operator");
    await followJob();
    await keepSchedule();
    await link("Jobs").click();
    await sees("Pay for the basket");
    await look("jobs");
    await page.getByLabel("Status").selectOption("failed");
    await sees("No job matches this filter.");
  },

  async unfinished() {
    const [rejected, session] = details;
    await page.goto(`${gateway}/ui/jobs/${rejected}`);
    await signIn("operator");
    await page.getByRole("list", { name: "Steps" }).getByText("rejected", { exact: true }).waitFor();
    await sees("at its limit");
    await fetch(`${gateway}/sessions/${session}`, { method: "DELETE", headers: { authorization: "Bearer agent" } });
    await agent("/sessions", { name: "another's" });
    await button("Resume").click();
    await page.getByRole("option", { name: "another's" }).waitFor({ state: "attached" });
    assert.equal(await page.getByRole("combobox").inputValue(), "");
    await button("Cancel").click();

    await link("Schedules").click();
    await button("Run now").click();
    await sees("It needs a person");
    const job = page.url();
    await link("Schedules").click();
    await sees("needs a person");
    await page.goto(job);
    await link("Step in").click();
    await takeControl();
    await button("Hand back").click();
    await sees("The agent has control");
    await page.goBack();
    await button("Resume").click();
    await page.getByRole("option", { name: "The one that it kept" }).waitFor({ state: "attached" });
    await button("Resume the job").click();
    await page.getByLabel("Answer").getByText("Thank you.").waitFor();
  },
};
