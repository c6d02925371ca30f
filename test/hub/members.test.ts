import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { DAY } from "../../core/words";
import { resetToken } from "../../hub/domain/joining";
import { keepHouse } from "../../hub/housekeeping";
import { Visitor } from "../../scripts/tools/visitor";
import { ORIGIN, Team } from "../support/team";

const newPassword = () => randomBytes(12).toString("hex");
const stranger = (team) => new Visitor(ORIGIN, team.fetch);
const invite = (by, email, role = "member") => by.shownOnce("/invitations", { email, role });

test("an invitation works once, for its own address and role, and the password then signs in", async () => {
  const team = await Team.start();
  const [link, ada, password] = [await invite(team.owner, "Ada@Example.com"), stranger(team), newPassword()];
  expect(await ada.visit(link)).toContain("ada@example.com");
  const form = { name: "Ada", email: "someone@example.com", password, role: "owner", team: "Renamed" };
  await expect(ada.visit(link, { ...form, password: "short" })).rejects.toThrow("at least 12");
  await ada.visit(link, form);
  expect([await ada.visit("/"), (await team.store.team()).name]).toEqual(["/me", "Docket"]);
  await expect(stranger(team).visit(link, form)).rejects.toThrow("has been used");

  const { cookie } = ada;
  await ada.visit("/sign-out", {});
  expect(await Object.assign(stranger(team), { cookie }).visit("/me")).toMatch(/^\/sign-in/);
  await expect(ada.visit("/sign-in", { email: "ada@example.com", password: "wrong" })).rejects.toThrow("do not match");
  const signedIn = await ada.request("/sign-in", { email: " ADA@example.com", password, next: "//elsewhere.example" });
  expect([signedIn.headers.get("location"), signedIn.headers.get("set-cookie")]).toEqual([
    "/",
    expect.stringMatching(/HttpOnly; SameSite=Lax/),
  ]);
  expect(await ada.visit("/me")).toContain("My page");
  team.skew = 7 * DAY;
  expect(await ada.visit("/me")).toBe("/sign-in?next=%2Fme");
});

test("an invitation ends when it is replaced, cancelled, a week old, or its sender is demoted", async () => {
  const team = await Team.start();
  const admin = await team.member("admin");
  const ended = (link) => expect(stranger(team).visit(link)).rejects.toThrow("404");
  const [replaced, cancelled] = [await invite(team.owner, "a@example.com"), await invite(team.owner, "a@example.com")];
  await ended(replaced);
  await team.owner.visit(/\/invitations\/\w+\/cancel/.exec(await team.owner.visit("/team"))[0], {});
  await ended(cancelled);
  const [orphaned, old] = [await invite(admin, "b@example.com", "admin"), await invite(team.owner, "c@example.com")];
  await team.owner.visit(`/team/${admin.member.id}/role`, { role: "member" });
  await ended(orphaned);
  await expect(admin.visit("/cases")).rejects.toThrow("403");
  await stranger(team).visit(old);
  team.skew = 7 * DAY;
  await ended(old);
});

test("an admin cannot make or touch an owner, and the last owner stays", async () => {
  const team = await Team.start();
  const admin = await team.member("admin");
  const owner = `/team/${team.owner.member.id}`;
  await expect(invite(admin, "a@example.com", "owner")).rejects.toThrow("403");
  const link = await invite(team.owner, "a@example.com", "owner");
  const [cancel] = /\/invitations\/\w+\/cancel/.exec(await team.owner.visit("/team"));
  expect(await admin.visit("/team")).not.toContain(cancel);
  await expect(admin.visit(cancel, {})).rejects.toThrow("403");
  await expect(invite(admin, "a@example.com")).rejects.toThrow("403");
  expect(await stranger(team).visit(link)).toContain("a@example.com");
  await expect(invite(admin, "owner@example.com")).rejects.toThrow("already a member");
  expect(await admin.visit(owner)).not.toMatch(/Remove from team|Save addresses/);
  for (const action of ["remove", "emails"]) await expect(admin.visit(`${owner}/${action}`, {})).rejects.toThrow("403");
  for (const action of ["remove", "role"])
    await expect(team.owner.visit(`${owner}/${action}`, { role: "admin" })).rejects.toThrow("needs an owner");
  await team.owner.visit(`/team/${admin.member.id}/role`, { role: "owner" });
  expect(await team.owner.visit(`${owner}/role`, { role: "member" })).toBe("/me");
});

test("a reset link sets a password and ends every other sign-in and reset link", async () => {
  const team = await Team.start();
  const reset = () => team.store.write((change) => resetToken(change, "Owner@example.com"));
  const [replaced, token] = [await reset(), await reset()];
  await expect(stranger(team).visit(`/join/${replaced}`)).rejects.toThrow("has been used");
  const form = { email: "owner@example.com", password: newPassword() };
  await stranger(team).visit(`/join/${token}`, form);
  expect(await team.owner.visit("/cases")).toMatch(/^\/sign-in/);
  expect(await team.owner.visit("/sign-in", { ...form, next: "/cases" })).toBe("/cases");
});

test("a git address belongs to one member, and attributes their commits", async () => {
  const team = await Team.start();
  const laptop = await team.developer("Dana");
  const emails = (visitor, typed) => visitor.visit(`/team/${visitor.member.id}/emails`, { emails: typed });
  await emails(team.owner, "Developer@example.com\r\nold@example.com");
  await expect(emails(laptop.visitor, "old@example.com")).rejects.toThrow("another member");
  expect(await team.owner.visit(`/cases/${await laptop.report()}`)).toContain("<dd>owner</dd>");
});

test("the roster keeps a last sync across a restart, and removing a member closes their grant", async () => {
  const team = await Team.start();
  const laptop = await team.developer();
  const askId = await laptop.granted();
  await keepHouse(team.hub);
  await team.restart();
  expect(await team.owner.visit("/team")).toMatch(/Laptop, <time/);
  await team.owner.visit(`/team/${laptop.visitor.member.id}/remove`, {});
  expect([(await team.read(askId)).status, await laptop.visitor.visit("/me")]).toEqual([410, "/sign-in?next=%2Fme"]);
  expect(await team.owner.visit("/team")).not.toContain("Laptop");
});
