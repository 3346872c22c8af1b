/** Starts `podmate lsp`, and draws what it says. VS Code does not load this in an untrusted workspace. */

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { type Executable, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { Badges } from "./badges";
import { tellNewCards } from "./cards";
import { Changes, SCHEME } from "./changes";
import { drawGutters } from "./gutter";
import { languageServer } from "./program";
import { EMPTY, OVERVIEW } from "./protocol";
import { Status } from "./status";

let running: LanguageClient | undefined;

export function activate(context: ExtensionContext): void {
  const badges = new Badges();
  const changes = new Changes();
  const status = new Status();
  const outputChannel = window.createOutputChannel("Podmate", { log: true });

  function connect(server: Executable): LanguageClient {
    const client: LanguageClient = new LanguageClient("Podmate", server, {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: { overview: true, briefHover: true },
      outputChannel,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (name, args, next) =>
          name === "podmate.diff" ? changes.show(client, args[0]) : next(name, args),
      },
    });
    client.onNotification(OVERVIEW, (overview) => {
      badges.show(overview.files);
      status.show(overview);
      if (overview.cards.length) void tellNewCards(client);
    });
    client.onDidChangeState(({ newState }) => {
      badges.show([]);
      if (newState === State.Running || newState === State.Starting) status.show(EMPTY);
      else status.showStopped();
    });
    return client;
  }

  async function start(): Promise<void> {
    await deactivate();
    try {
      running = connect(await languageServer(context));
    } catch (error) {
      status.showStopped();
      void offerWaysOut((error as Error).message);
      return;
    }
    // The client has said why by then.
    await running.start().catch(() => status.showStopped());
  }

  // In turn, so that two servers never run at once.
  let starting = start();
  function restart(): void {
    starting = starting.then(start);
  }

  drawGutters(context);
  context.subscriptions.push(
    status,
    outputChannel,
    window.registerFileDecorationProvider(badges),
    workspace.registerTextDocumentContentProvider(SCHEME, changes),
    commands.registerCommand("podmate.list", () => status.list()),
    commands.registerCommand("podmate.restart", restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("podmate.path") && restart()),
  );
}

export async function deactivate(): Promise<void> {
  const client = running;
  running = undefined;
  // One that never started, or is slow to stop, throws.
  await client?.dispose().catch(() => undefined);
}

async function offerWaysOut(problem: string): Promise<void> {
  const chosen = await window.showErrorMessage(problem, "Try again", "Open the setting");
  if (chosen === "Try again") await commands.executeCommand("podmate.restart");
  else if (chosen) await commands.executeCommand("workbench.action.openSettings", "podmate.path");
}
