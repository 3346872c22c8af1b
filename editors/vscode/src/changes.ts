/** The other side's change in the diff editor. Its two texts stay in memory, and cannot be edited. */

import { posix } from "node:path";
import { commands, EventEmitter, ProgressLocation, type TextDocumentContentProvider, Uri, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { CHANGES, type Change } from "./protocol";
import { withoutIcons } from "./status";

export const SCHEME = "podmate";

export class Changes implements TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;

  async show(client: LanguageClient, subject: object): Promise<void> {
    const progress = { location: ProgressLocation.Window, title: "Podmate is fetching the change" };
    const { files, problems } = await window.withProgress(progress, () => client.sendRequest(CHANGES, subject));
    if (problems.length) {
      // A notification with no button is cut off after its first line.
      const chosen = window.showWarningMessage(problems.join(" "), "Try again");
      void chosen.then((again) => again && this.show(client, subject));
    }
    const items = files.map((file) => ({ label: withoutIcons(file.path), description: withoutIcons(file.who), file }));
    const file = (items.length > 1 ? await window.showQuickPick(items) : items[0])?.file;
    if (!file) return;
    const title = `${posix.basename(file.path)}: the change by ${file.who}`;
    await commands.executeCommand("vscode.diff", this.keep(file, "before"), this.keep(file, "after"), title);
  }

  provideTextDocumentContent(uri: Uri): string {
    const text = this.texts.get(String(uri));
    if (text === undefined) throw new Error("Podmate keeps no one's change once the window closes. Ask for it again.");
    return text;
  }

  private keep(file: Change, side: "before" | "after"): Uri {
    const uri = Uri.from({ scheme: SCHEME, path: `/${file.path}`, query: `${side} ${file.who}` });
    this.texts.set(String(uri), file[side]);
    this.changed.fire(uri);
    return uri;
  }
}
