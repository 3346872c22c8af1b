/** What `podmate lsp` adds to the protocol. Its words have no links in them, so they are shown as they come. */

import type { Command } from "vscode";
import { NotificationType, RequestType } from "vscode-languageclient/node";

export interface SharedFile {
  uri: string;
  code: "nearby" | "conflict" | "breaks";
  message: string;
}

export interface Card {
  id: string;
  severity: "info" | "warn" | "critical";
  message: string;
  actions: Command[];
}

export interface Overview {
  files: SharedFile[];
  cards: Card[];
}

export interface Change {
  who: string;
  path: string;
  before: string;
  after: string;
}

export const EMPTY: Overview = { files: [], cards: [] };

export const OVERVIEW = new NotificationType<Overview>("podmate/overview");
export const CLAIM_CARDS = new RequestType<object, Card[], void>("podmate/claimCards");
export const CHANGES = new RequestType<object, { files: Change[]; problems: string[] }, void>("podmate/changes");
