/** For someone whose laptop may not have Podmate. */
export function Install() {
  return (
    <p className="text-muted-foreground">
      <b className="font-semibold text-foreground">Install Podmate first.</b> You need Python 3.11 to 3.14, git and
      pipx. Clone Podmate from where your team gets it, and run{" "}
      <code className="inline-block rounded bg-muted px-1 text-foreground select-all">pipx install .</code> in the
      clone.
    </p>
  );
}
