import { expect, it } from "vitest";
import { isFirstPerson } from "../../src/text/first-person.ts";

it.each([
  "My editor is Emacs",
  "redis is on 6381 on my laptop",
  "I'm on call this week",
  "i use fish",
  "On Fridays, I work from home",
  "Send the summary to me.",
  "Ich arbeite mit Vim",
  "我用Vim写代码",
])("%s is about its author", (text) => expect(isFirstPerson(text)).toBe(true));

it.each([
  "We use PostgreSQL, and our CI is Buildkite",
  "Disk I/O is the bottleneck",
  "Phase I ends in March",
  "The index i starts at 1",
  "GET /v1/me returns the caller",
  "The settings of my-app are in my.cnf",
  'The "My account" page needs a login',
  "我们用Redis做缓存",
])("%s is not", (text) => expect(isFirstPerson(text)).toBe(false));
