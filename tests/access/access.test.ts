import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { audienceOf } from "../../src/access/audience.ts";
import { visibilityOf, visibleHistory } from "../../src/access/history.ts";
import { coversRights, intersectRights, NO_RIGHTS, rightsOf } from "../../src/access/rights.ts";

const GROUPS = {
  admins: { admin: true, members: ["U0ADMIN"] },
  emea: { members: ["U0EMEA", "Both@Example.com"], values: { country: ["Germany", "France"] } },
  americas: { members: ["U0BOTH"], values: { country: ["USA"], tier: [1] } },
};
const [admin, emea] = ["U0ADMIN", "U0EMEA"].map((id) => rightsOf({ id }, GROUPS));

describe("rights", () => {
  it("come from every group that lists a person's id or, in any case, their e-mail address", () => {
    expect(rightsOf({ id: "U0BOTH", email: "both@example.COM" }, GROUPS)).toEqual({
      admin: false,
      groups: ["americas", "emea"],
      values: { country: ["France", "Germany", "USA"], tier: ["1"] },
    });
    expect(rightsOf({ id: "both@example.com" }, GROUPS)).toEqual(emea);
    expect(rightsOf({ id: "u0emea", email: "U0ADMIN" }, GROUPS)).toEqual(NO_RIGHTS);
  });

  it("come from the id alone for someone external, whose own organisation sets their address", () => {
    const email = "both@example.com";
    expect(rightsOf({ id: "U0STRANGER", email, outsider: "external" }, GROUPS)).toEqual(NO_RIGHTS);
    expect(rightsOf({ id: "U0EMEA", outsider: "external" }, GROUPS)).toEqual(emea);
    expect(rightsOf({ id: "U0GUEST", email, outsider: "guest" }, GROUPS)).toEqual(emea);
  });

  it("never grow when they are intersected", () => {
    const rights = fc.subarray(["U0ADMIN", "U0EMEA", "U0BOTH"]).map((ids) => {
      const groups = Object.entries(GROUPS).filter(([, { members }]) => ids.includes(members[0]));
      return rightsOf(
        { id: "me" },
        Object.fromEntries(groups.map(([name, group]) => [name, { ...group, members: ["me"] }])),
      );
    });
    fc.assert(
      fc.property(rights, rights, (a, b) => {
        const both = intersectRights(a, b);
        expect([coversRights(a, both), coversRights(b, both)]).toEqual([true, true]);
        expect(coversRights(both, a)).toBe(coversRights(b, a));
      }),
      { seed: 3 },
    );
  });
});

it.each([
  [{}, "thread"],
  [{ covered: true }, "asker"],
  [{ covered: true, cleared: true }, "thread"],
  [{ confidential: true }, "asker"],
  [{ usedPrivateHistory: true }, "asker"],
  [{ usedPrivateHistory: true, cleared: true }, "asker"],
])("gives %j the audience %s", (exposure, audience) => {
  expect(audienceOf({ covered: false, cleared: false, usedPrivateHistory: false, ...exposure })).toBe(audience);
});

describe("history", () => {
  const published = {
    askerId: "U0ADMIN",
    rights: admin,
    audience: "thread",
    covered: false,
    policies: "p",
    status: "answered",
  };
  const restricted = {
    askerId: "U0EMEA",
    rights: emea,
    audience: "asker",
    covered: true,
    policies: "p",
    status: "answered",
  };
  const bound = { id: "U0EMEA", rights: emea, bound: true, policies: "p" };
  const free = { id: "U0OTHER", rights: admin, bound: false, policies: "p" };

  it.each([
    ["a published run, to someone unbound", free, published, "all"],
    ["a published run, to someone bound", bound, published, "rows"],
    ["covered data in a cleared channel, to someone bound", bound, { ...published, covered: true }, "message"],
    ["a private run, to its asker", bound, restricted, "all"],
    ["a private run, to an admin", free, restricted, "nothing"],
    ["a private run, to a colleague with the same rights", { ...bound, id: "U0TWIN" }, restricted, "nothing"],
    ["a private run, to its asker under other rights", { ...bound, rights: NO_RIGHTS }, restricted, "nothing"],
  ])("shows %s", (_, viewer, run, visibility) => {
    expect(visibilityOf(viewer, run)).toBe(visibility);
  });

  it("holds only answered and declined runs", () => {
    const runs = ["answered", "declined", "unanswered", "cancelled", "failed"].map((status) => ({
      ...published,
      status,
    }));
    expect(visibleHistory(free, [...runs, restricted]).map(({ status }) => status)).toEqual(["answered", "declined"]);
  });
});
