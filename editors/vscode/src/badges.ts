/** Badges on the files in which someone else has work, and on the folders above those that conflict. */

import { EventEmitter, type FileDecoration, type FileDecorationProvider, ThemeColor, Uri } from "vscode";
import type { SharedFile } from "./protocol";

export class Badges implements FileDecorationProvider {
  private files = new Map<string, SharedFile>();
  private readonly changed = new EventEmitter<Uri[] | undefined>();
  readonly onDidChangeFileDecorations = this.changed.event;

  show(files: SharedFile[]): void {
    // VS Code and the server escape different characters.
    this.files = new Map(files.map((file) => [String(Uri.parse(file.uri)), file]));
    this.changed.fire(undefined);
    // VS Code asks only about the files in sight, so it must be told of those in a closed folder.
    this.changed.fire(files.filter((file) => file.code !== "nearby").map((file) => Uri.parse(file.uri)));
  }

  provideFileDecoration(uri: Uri): FileDecoration | undefined {
    const file = this.files.get(String(uri));
    if (!file) return undefined;
    if (file.code === "nearby") return { badge: "◆", tooltip: file.message, color: new ThemeColor("charts.blue") };
    return { badge: "!", tooltip: file.message, color: new ThemeColor("list.errorForeground"), propagate: true };
  }
}
