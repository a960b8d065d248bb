import { describe, expect, it } from "vitest";
import { findTable, searchCatalogue } from "../../src/sources/search-catalogue.ts";
import { describeTable } from "../../src/sources/table-text.ts";
import { tableOf, valueOf } from "./support.ts";

const catalogue = {
  dialect: "postgres" as const,
  tables: [
    tableOf("InvoiceLine", ["InvoiceId", "UnitPrice"], { reference: '"InvoiceLine"' }),
    tableOf("invoice", ["customer_id", "billing_country"]),
    tableOf("invoice", ["id"], { schema: "old", reference: "old.invoice" }),
    tableOf("sbcustomer", ["id"]),
    tableOf("show_list", ["id"]),
    tableOf("show", ["id"]),
    tableOf("category", ["id"]),
    tableOf("order_statuses", ["id"]),
    tableOf("address", ["id"]),
    tableOf("t_0042", ["id"], { comment: "Refunds, as agreed with the café" }),
    tableOf("注文明細", ["id"]),
    tableOf("log", ["id"], { schema: "a", reference: "a.log" }),
    tableOf("log", ["id"], { schema: "b", reference: "b.log" }),
  ],
};

describe("searchCatalogue", () => {
  it.each([
    ["invoice lines", '"InvoiceLine"'],
    ["invoices", "invoice"],
    ["unit_price", '"InvoiceLine"'],
    ["Which billing countries do we have?", "invoice"],
    ["customers", "sbcustomer"],
    ["List our shows", "show"],
    ["categories", "category"],
    ["catagory", "category"],
    ["status", "order_statuses"],
    ["addresses", "address"],
    ["refund", "t_0042"],
    ["CAFE", "t_0042"],
    ["先月の注文は？", "注文明細"],
  ])("finds %j first in %s", (words, reference) => {
    expect(searchCatalogue(catalogue, words, 1).map((table) => table.reference)).toEqual([reference]);
  });

  it.each(["", "what is the", "weather", "(*"])("finds nothing for %j", (words) => {
    expect(searchCatalogue(catalogue, words, 5)).toEqual([]);
  });
});

describe("findTable", () => {
  it.each([
    ["invoice", "invoice"],
    ["INVOICE", "invoice"],
    ["public.invoice", "invoice"],
    ['"old"."invoice"', "old.invoice"],
    [" invoiceline ", '"InvoiceLine"'],
  ])("takes %j for %s", (name, reference) => {
    expect(valueOf(findTable(catalogue, name)).reference).toBe(reference);
  });

  it("does not choose between schemas, and suggests near names", () => {
    expect(findTable(catalogue, "log")).toMatchObject({
      code: "TABLE_AMBIGUOUS",
      message: expect.stringContaining("a.log or b.log"),
    });
    expect(findTable(catalogue, "adress")).toMatchObject({
      code: "TABLE_NOT_FOUND",
      message: expect.stringContaining("Did you mean address?"),
    });
  });
});

describe("describeTable", () => {
  it("gives columns and keys", () => {
    const foreignKeys = [{ columns: ["boss"], references: { schema: "hr", name: "staff", columns: ["id"] } }];
    expect(describeTable(tableOf("team", ["id", "boss"], { primaryKey: ["id"], foreignKeys })).split("\n")).toEqual([
      "team",
      "  id integer not null",
      "  boss integer not null",
      "  primary key (id)",
      "  foreign key (boss) -> hr.staff(id)",
    ]);
  });

  it("bounds a very wide table, and says what it left out", () => {
    const text = describeTable(
      tableOf(
        "wide",
        Array.from({ length: 1_600 }, (_, at) => `測定値_${at}`),
      ),
    );
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(12 * 1024);
    expect(text).toMatch(/and \d+ more columns, left out/);
  });
});
