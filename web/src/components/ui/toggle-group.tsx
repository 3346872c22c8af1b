import { Item, Root } from "@radix-ui/react-toggle-group";

interface Props<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

/** One of several, and never none. */
export function ToggleGroup<T extends string>({ label, options, value, onChange }: Props<T>) {
  return (
    <Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
      className="inline-flex flex-wrap rounded-lg bg-muted p-0.5"
    >
      {Object.entries<string>(options).map(([option, text]) => (
        <Item
          key={option}
          value={option}
          className="min-h-7 grow cursor-pointer rounded-md px-2.5 font-medium text-muted-foreground data-[state=on]:bg-card data-[state=on]:text-foreground data-[state=on]:shadow-sm"
        >
          {text}
        </Item>
      ))}
    </Root>
  );
}
