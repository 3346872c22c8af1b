// Writes src/lib/generated.ts from the OpenAPI document on standard input. With --check, fails if that would change it.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const FILE = new URL("src/lib/generated.ts", import.meta.url);
const USED = [
  "Snapshot",
  "RoomStatus",
  "RoomTokens",
  "PodStatus",
  "Membership",
  "Invitation",
  "Invite",
  "Timeline",
  "PodReport",
  "PendingInvite",
  "OutcomeAcknowledged",
];

// The generator knows tuples only by the keyword that older drafts had for them.
const { components } = JSON.parse(readFileSync(0, "utf8"), (_, value) => {
  const { prefixItems, maxItems, ...rest } = value?.type === "array" ? value : {};
  return prefixItems ? { ...value, items: prefixItems } : maxItems ? rest : value;
});
const types = await compile(
  { anyOf: USED.map((name) => ({ $ref: `#/components/schemas/${name}` })), components },
  "AnyAnswer",
  {
    additionalProperties: false,
    bannerComment: "/** Generated from the gateway's OpenAPI document by `make types`. */",
    style: { printWidth: 120 },
  },
);

if (!process.argv.includes("--check")) writeFileSync(FILE, types);
else if (readFileSync(FILE, "utf8") !== types) {
  console.error("web/src/lib/generated.ts differs from the gateway's OpenAPI document: run `make types`.");
  process.exit(1);
}
