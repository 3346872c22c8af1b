/** A message of the server's, which has its commands between backticks. */
export function Sentence({ children }: { children: string }) {
  return children.split("`").map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part));
}
