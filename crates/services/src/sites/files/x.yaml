url: https://x.com
hosts: [x.com, "*.x.com", twitter.com, "*.twitter.com"]
walls:
  - {role: heading, name: ["Authenticate your account*", "Enter your phone number*", "Check your email*", "Your account has been locked*"]}
login:
  steps:
    - open: /i/flow/login
    - {type: {role: textbox, name: "Phone, email*"}, text: "{username}"}
    - click: {role: button, name: Next}
    - {type: {role: textbox, name: "Password*"}, text: "{password}"}
    - click: {role: button, name: Log in}
  code:
    - {type: {role: textbox, name: Enter code}, text: "{code}"}
    - click: {role: button, name: Next}
  signedIn: {role: button, name: Account menu}
  refused: {role: alert, text: ["*wrong password*", "*could not*", "*incorrect*"]}
posts:
  item: {role: article}
  fields: &parts
    author: {role: link, text: "@*"}
    text: {css: "[lang]"}
comments: {item: {role: article}, skip: 1, fields: *parts}
profile:
  display_name: {role: heading, within: {role: main}}
  username: {text: "@*", within: {role: main}}
  bio: {css: "[data-testid=UserDescription]"}
  followers: {role: link, name: "* Followers"}
  following: {role: link, name: "* Following"}
  post_count: {text: "* posts", within: {role: main}}
  avatar_url: {role: img, name: "*profile photo*"}
search:
  - open: /search?q={query}
post:
  - open: /compose/post
  - {type: {role: textbox, name: Post text, within: {role: dialog}}, text: "{text}"}
  - click: {role: button, name: Post, within: {role: dialog}}
  - gone: {role: textbox, name: Post text, within: {role: dialog}}
comment:
  - {click: {role: button, name: [Reply, "* Reply"]}, inPost: true}
  - {type: {role: textbox, name: Post text, within: {role: dialog}}, text: "{text}"}
  - click: {role: button, name: Reply, within: {role: dialog}}
  - gone: {role: textbox, name: Post text, within: {role: dialog}}
like:
  - {click: {role: button, name: [Like, "* Like"]}, inPost: true}
  - {expect: {role: button, name: [Liked, "* Liked"]}, inPost: true}
repost:
  - {click: {role: button, name: [Repost, "*. Repost"]}, inPost: true}
  - click: {role: menuitem, name: Repost}
# Suggested accounts have buttons of the same name, which only CSS tells from the profile's own.
follow:
  - click: {role: button, name: ["Follow @*", "Follow back @*"], css: "main [data-testid=placementTracking] *"}
  - expect: {role: button, name: ["Following @*", "Unfollow @*", "Pending*"]}
unfollow:
  - click: {role: button, name: ["Following @*", "Unfollow @*"], css: "main [data-testid=placementTracking] *"}
  - click: {role: button, name: Unfollow}
dm:
  - open: /messages/compose
  - {type: {role: [combobox, textbox], name: "Search*", within: {role: dialog}}, text: "{recipient}"}
  - click: {role: option, name: ["* @{recipient}", "* {recipient}"]}
  - click: {role: button, name: Next}
  - {type: {role: textbox, name: Start a new message}, text: "{text}"}
  - click: {role: button, name: Send}
