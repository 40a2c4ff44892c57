# There is no post, since one needs a picture.
url: https://www.instagram.com
hosts: [instagram.com, "*.instagram.com"]
walls:
  - {role: heading, name: ["Confirm it*s you*", "Help us confirm*", "Suspicious login attempt*", "We detected an unusual login*"]}
login:
  steps:
    - open: /accounts/login/
    - {type: {role: textbox, name: "*username*"}, text: "{username}"}
    - {type: {role: textbox, name: Password}, text: "{password}"}
    - click: {role: button, name: Log in}
  code:
    - {type: {role: textbox, name: [Security code, Code]}, text: "{code}"}
    - click: {role: button, name: [Confirm, Continue]}
  signedIn: {role: link, name: ["Home", "Home Home"]}
  refused: {text: ["Sorry, your password was incorrect*", "Please check the security code*"]}
posts:
  item: {role: article}
  fields: {author: {role: link}}
comments:
  item: {role: listitem, within: {role: [article, dialog, main]}}
  fields: {author: {role: link}}
profile:
  username: {role: heading, within: {role: main}}
  followers: {role: link, name: "* followers"}
  following: {role: link, name: "* following"}
  post_count: {text: "* posts"}
  avatar_url: {role: img, name: "*profile picture", within: {role: main}}
search:
  - open: /explore/search/keyword/?q={query}
comment:
  - {type: {role: textbox, name: "Add a comment*"}, text: "{text}", inPost: true}
  - {click: {role: button, name: Post}, inPost: true}
like:
  - {click: {role: button, name: Like, first: true}, inPost: true}
  - {expect: {role: button, name: Unlike}, inPost: true}
repost:
  - {click: {role: button, name: Repost}, inPost: true}
follow:
  - click: {role: button, name: [Follow, Follow back], css: "main header *"}
  - expect: {role: button, name: ["Following*", Requested]}
unfollow:
  - click: {role: button, name: "Following*", css: "main header *"}
  - click: {role: button, name: Unfollow}
dm:
  - open: /direct/new/
  - {type: {role: textbox, name: "Search*", within: {role: dialog}}, text: "{recipient}"}
  - click: {text: "{recipient}", within: {role: dialog}}
  - click: {role: button, name: Chat}
  - {type: {role: textbox, name: "Message*"}, text: "{text}"}
  - click: {role: button, name: Send}
