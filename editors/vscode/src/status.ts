/** The count in the status bar, and the list that it opens. */

import {
  commands,
  type QuickPickItem,
  StatusBarAlignment,
  type StatusBarItem,
  ThemeColor,
  ThemeIcon,
  Uri,
  window,
  workspace,
} from "vscode";
import { showCard } from "./cards";
import { EMPTY, type Overview } from "./protocol";

export class Status {
  private overview = EMPTY;
  private readonly item: StatusBarItem = window.createStatusBarItem("status", StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Podmate";
    this.item.show();
  }

  show(overview: Overview): void {
    this.overview = overview;
    const { files, cards } = overview;
    const conflicts = files.filter((file) => file.code !== "nearby").length;
    const shared = files.length - conflicts;
    const counts = [counted(conflicts, "conflict"), counted(cards.length, "card"), counted(shared, "shared file")];
    // No count is not a promise that all is clear: the server may be away.
    this.item.text = ["$(organization) Podmate", counts.filter(Boolean).join(", ")].filter(Boolean).join(": ");
    this.item.tooltip = "List the cards, and the files that others have changed";
    this.item.command = "podmate.list";
    this.item.backgroundColor = conflicts ? new ThemeColor("statusBarItem.errorBackground") : undefined;
  }

  showStopped(): void {
    this.show(EMPTY);
    this.item.text = "$(circle-slash) Podmate: not running";
    this.item.tooltip = "Start Podmate again";
    this.item.command = "podmate.restart";
  }

  async list(): Promise<void> {
    const { files, cards } = this.overview;
    const worstFirst = files.toSorted((a, b) => Number(a.code === "nearby") - Number(b.code === "nearby"));
    const items: (QuickPickItem & { open: () => unknown })[] = [
      ...cards.map((card) => ({
        label: withoutIcons(card.message),
        iconPath: new ThemeIcon("bell"),
        open: () => showCard(card),
      })),
      ...worstFirst.map((file) => ({
        label: withoutIcons(workspace.asRelativePath(Uri.parse(file.uri))),
        description: withoutIcons(file.message),
        iconPath: new ThemeIcon(file.code === "nearby" ? "file" : "error"),
        open: () => commands.executeCommand("vscode.open", Uri.parse(file.uri)),
      })),
    ];
    const placeHolder = items.length ? "Open a card or a file" : "No card is waiting, and no shared file is known";
    await (await window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.open();
  }

  dispose(): void {
    this.item.dispose();
  }
}

/** A list draws `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

function counted(count: number, noun: string): string {
  return count ? `${count} ${noun}${count === 1 ? "" : "s"}` : "";
}
