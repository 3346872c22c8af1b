import { Slot } from "@radix-ui/react-slot";
import { cva, type VariantProps } from "class-variance-authority";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

const look = cva(
  "inline-flex min-h-8 max-w-full shrink-0 cursor-pointer items-center justify-center rounded-md px-3 py-1 font-medium aria-disabled:opacity-50",
  {
    variants: {
      variant: {
        solid: "bg-foreground text-white hover:bg-slate-700",
        outline: "border bg-card hover:bg-muted",
        ghost: "text-muted-foreground hover:bg-muted hover:text-foreground",
      },
    },
    defaultVariants: { variant: "solid" },
  },
);

type Props = ComponentProps<"button"> & VariantProps<typeof look> & { asChild?: boolean };

export function Button({ asChild, variant, className, ...props }: Props) {
  const classes = cn(look({ variant }), className);
  return asChild ? <Slot className={classes} {...props} /> : <button type="button" className={classes} {...props} />;
}
