export function charge(cups) {
  const price = cups * 3;
  console.log("Charging %d for", price, { cups });
  throw new RangeError(`No change for ${price}`);
}
