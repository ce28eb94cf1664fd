/** One GraphiQL tab each. `id` gives a row's id as clients must write it. */
export function exampleQueries(id: (type: string, row: number) => string): string[] {
  const shop = (row: number) => JSON.stringify(id('Shop', row));
  return [
    `# Press the play button. The first run
# reads the database; later runs do not.
# In embedded mode, scroll down the result
# to see where each row came from.
query ShopPage {
  shop(id: ${shop(1)}) {
    id
    name
    address
    type { name }
    rating { count average }
    vouchers { title payValue }
    reviews(first: 3) {
      nodes { rating content author { nickname } }
    }
  }
}
`,
    `# The last id does not exist. The Bloom
# filter knows, so the database is not asked.
query ManyShops {
  shops(ids: [${shop(3)}, ${shop(1)}, ${shop(999_999_999)}]) {
    id
    name
    score
  }
}
`,
    `# Pass an endCursor as \`after\` for more.
query Browse {
  shopTypes {
    name
    shops(first: 2) {
      nodes { id name }
      pageInfo { hasNextPage endCursor }
    }
  }
}
`,
    `# Put an admin token in the Headers tab:
# { "Authorization": "Bearer <token>" }
# Then run ShopPage again: it shows the new
# name, though no code invalidates anything.
mutation Rename {
  updateShop(id: ${shop(1)}, input: { name: "A new name" }) {
    name
    updatedAt
  }
}
`,
  ];
}
