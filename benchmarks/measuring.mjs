/** Each one's median seconds. They take turns, so that a slow spell falls on all alike. */
export async function inTurns(contenders, rounds) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const began = performance.now();
      await contender();
      times[index].push((performance.now() - began) / 1000);
    }
  }
  return times.map(median);
}

export function median(values) {
  return values.sort((a, b) => a - b)[values.length >> 1];
}
