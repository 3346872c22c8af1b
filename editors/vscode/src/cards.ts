/** Each card as one notification, with its actions. */

import { setTimeout } from "node:timers/promises";
import { commands, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Card, CLAIM_CARDS } from "./protocol";

const HEAD_START_MS = 1500;

/** The server gives a card to the first window that asks, and that should be the one in front. */
export async function tellNewCards(client: LanguageClient): Promise<void> {
  if (!window.state.focused) await setTimeout(HEAD_START_MS);
  if (client.isRunning()) (await client.sendRequest(CLAIM_CARDS, {})).forEach(showCard);
}

export async function showCard(card: Card): Promise<void> {
  // Only an error stays in sight until it is answered.
  const show = card.severity === "critical" ? window.showErrorMessage : window.showWarningMessage;
  const action = await show(card.message, ...card.actions);
  if (action) await commands.executeCommand(action.command, ...(action.arguments ?? []));
}
